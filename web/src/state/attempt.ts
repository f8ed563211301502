/** Storage may be forbidden or full and history refuses rapid changes, but the page works on. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
