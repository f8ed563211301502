// The one way in which elements are made. Strings become text nodes, never markup.

export type Child = Node | string | undefined | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, children);
  return made;
}

/** An element of SVG. */
export function shape(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export function fill(parent: HTMLElement, children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`no element #${id}`);
  return found as Kind;
}

export function button(text: string, onClick: () => void): HTMLButtonElement {
  const made = element("button", { type: "button" }, text);
  made.addEventListener("click", onClick);
  return made;
}

/** The engine's wording as a sentence, with what it puts in backticks as code. */
export function sentence(text: string): Child[] {
  const whole = text.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());
  return whole
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

export function remark(text: string): HTMLElement {
  return element("p", { class: "remark" }, ...sentence(text));
}

/** A box that scrolls sideways on a narrow screen, by keyboard too. */
export function scroller(label: string, content: HTMLElement): HTMLElement {
  return element(
    "div",
    { class: "scroller", tabindex: "0", role: "group", "aria-label": label },
    content,
  );
}

/** A part that folds away. Its content is built when it is first opened. */
export function folded(kind: string, title: Child[], isOpen: boolean, content: () => Child[]) {
  const details = element("details", { class: kind }, element("summary", {}, ...title));
  const build = () => details.append(element("div", {}, ...content()));
  details.open = isOpen;
  if (isOpen) build();
  else details.addEventListener("toggle", build, { once: true });
  return details;
}

/** Wraps a drawing function, so that it runs only when one of its arguments is another than before. */
export function whenChanged<Args extends unknown[]>(
  draw: (...args: Args) => void,
): (...args: Args) => void {
  let last: Args | undefined;
  return (...args) => {
    if (last?.every((argument, index) => argument === args[index])) return;
    last = args;
    draw(...args);
  };
}
