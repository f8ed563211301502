// Imports the package by name, so that it runs in the checkout and against an installed tarball.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as pipsum from "pipsum";

const { InputError, LimitError, mode, prob, quantile, roll, run, stats, table, target, versus } =
  pipsum;

const CRAPS = "../../../examples/craps.dice";

test("exports these names, and no others", () => {
  const names =
    "InputError LimitError PipsumError asRoll asText choose figure find mean mode outcomes play prob quantile roll rollsIn run sample stats table target versus";
  assert.deepEqual(Object.keys(pipsum), names.split(" "));
});

test("answers each question", () => {
  const { rows, denominator, reading } = table("2d6", { exact: true, from: 7, to: 7 });
  assert.deepEqual(
    [rows, denominator, reading],
    [[{ total: 7, p: 1 / 6, count: "6" }], "36", "roll 2d6"],
  );
  assert.equal(prob("d20 + 5 >= 15").p, 0.55);
  assert.equal(prob("2d6", { atLeast: 6, atMost: 8, exact: true }).p_fraction, "4/9");
  assert.equal(prob("d6/2", { eq: 1.5, exact: true }).p_fraction, "1/6");
  assert.deepEqual(mode("3d6").modes, [[10, 11]]);
  assert.equal(stats("4d6kh3", { exact: true }).mean_fraction, "15869/1296");
  assert.equal(pipsum.mean("d6!", { exact: true }).mean_fraction, "21/5");
  assert.equal(stats("d6!").max, null);
  assert.equal(quantile("d20", 0.65).total, 13);
  assert.equal(quantile("d1000000000", 1.5e-7).total, 150);
  assert.equal(target("d20", "65%").total, 8);
  assert.equal(versus("d6", "d6", { exact: true }).win_fraction, "5/12");
  assert.equal(stats("(@pool)d10>7", { dialect: "roll20", params: { pool: 5 } }).mean, 2);
  const { outputs, warnings } = run('output d4 named "four"');
  assert.deepEqual([outputs[0]?.label, outputs[0]?.rows.length, warnings], ["four", 4, []]);
});

test("an answer claims no more than is known", () => {
  const marks = run("output [explode d6] output d6").outputs.map((output) => output.cut_short);
  assert.deepEqual(marks, [true, false]);
  const { min, min_status, min_bound } = stats("10/d6!");
  assert.deepEqual([min, min_status, min_bound], [null, "unknown", 0]);
});

test("a seed repeats its rolls, and rolls without one differ", () => {
  const first = roll("10d1000", { times: 20 });
  assert.equal(first.totals.length, 20);
  assert.deepEqual(roll("10d1000", { times: 20, seed: first.seed }), first);
  assert.notDeepEqual(roll("10d1000", { times: 20 }).totals, first.totals);
});

test("loses nothing to doubles", () => {
  const huge = 9_000_000_000_000_000_001n;
  assert.deepEqual(mode("d2 + @base", { params: { base: huge } }).modes, [[huge + 1n, huge + 2n]]);
  assert.equal(mode("1000000000000000").mode, 1e15);
  assert.match(prob("1000d6", { eq: 1000 }).p_text ?? "", /^7\.05\d+e-779$/);
  const label = 'd6 # "p":1e-999,[12345678901234567890]';
  assert.equal(stats(label).label, label);
});

test("wrong input names its place, in the units of a JavaScript string", () => {
  const formula = "d6 [🎲] + sqrt(4)";
  assert.throws(
    () => versus("d6", formula),
    (error) =>
      error instanceof InputError &&
      error.source === 1 &&
      formula.slice(error.span?.start, error.span?.end) === "sqrt",
  );
});

test("wrong arguments are refused", () => {
  const loose = /** @type {Record<string, (...args: unknown[]) => unknown>} */ (
    /** @type {unknown} */ (pipsum)
  );
  /** @type {[string, ...unknown[]][]} */
  const calls = [
    ["table", 6],
    ["table", "d6", null],
    ["prob", "d6", { at_least: 3 }],
    ["prob", "d6", { eq: 3, atMost: 4 }],
    ["prob", "d6", { eq: Number.NaN }],
    ["stats", "d6", { dialect: "klingon" }],
    ["stats", "d6", { maxSeconds: -1 }],
    ["stats", "d@n", { params: { n: "4,6" } }],
    ["quantile", "d6"],
    ["roll", "d6", { seed: -1 }],
    ["roll", "d6", { times: 1.5 }],
  ];
  for (const [name, ...args] of calls) {
    assert.throws(() => loose[name]?.(...args), InputError, `${name} ${JSON.stringify(args)}`);
  }
});

test("limits end the work, and the engine goes on", () => {
  const endless =
    "X: 0 loop A over {1..100000} { loop B over {1..100000} { X: (X + A + B) / 2 } } output X";
  assert.throws(() => run(endless, { maxSeconds: 0.05 }), LimitError);
  assert.throws(() => table("1000d1000", { maxMemory: 100_000 }), LimitError);
  assert.equal(mode("2d6").mode, 7);
});

test("the engine goes on after a trap", () => {
  const script = `import { mode, table } from "pipsum";
    try { table("d600000"); } catch (error) { console.log(error.name, error.cause.name); }
    console.log(String(mode("2d6").mode));`;
  // 32 MiB, far below the engine's own limit, and less than the text of that table.
  const flags = ["--wasm-max-mem-pages=512", "--input-type=module", "--eval", script];
  const printed = execFileSync(process.execPath, flags, { encoding: "utf8" });
  assert.equal(printed, "LimitError RuntimeError\n7\n");
});

const game = `set AC = 15..16
def attack(bonus) = if d20 + bonus >= @AC then "hit" else "miss"
def share(n) = 6 / n
"Sword": attack(5)
"Reroll": let r = d4;
  best(r, d4)`;

test("answers the rolls of a file, and formulas over it", () => {
  const [sword, reroll] = pipsum.rollsIn(game);
  assert.ok(sword && reroll);
  assert.deepEqual(sword, { label: "Sword", formula: "attack(5)" });
  const params = { AC: 15 };
  assert.deepEqual(pipsum.outcomes(sword.formula, { game, params }).rows, [
    { outcome: "hit", p: 0.55 },
    { outcome: "miss", p: 0.45 },
  ]);
  assert.equal(prob("attack(0)", { game, params, outcome: "hit" }).p, 0.3);
  const taken = stats(reroll.formula, { game, choices: true }).choices?.[0]?.rows;
  assert.equal(taken?.map((row) => `${row.situation.r} ${row.option}`).join(), "1 d4,2 d4,3 r,4 r");
  assert.deepEqual(pipsum.outcomes("d1/2").rows, [{ outcome: 0.5, outcome_text: "1/2", p: 1 }]);
});

test("a table, a mode and a roll take text and records as they take numbers", () => {
  const attack = 'if d4 == 1 then "hit" else "miss"';
  assert.deepEqual(table(attack).rows, [
    { outcome: "hit", p: 0.25 },
    { outcome: "miss", p: 0.75 },
  ]);
  assert.deepEqual(mode(attack).modes, ["miss"]);
  /** @type {pipsum.Rolls<pipsum.Outcome>} */
  const rolled = roll("(a: d1, b: 2)", { times: 2 });
  assert.deepEqual(rolled.outcomes, [
    { a: 1, b: 2 },
    { a: 1, b: 2 },
  ]);
});

test("takes any name, any string and no limit", () => {
  assert.equal(stats("d4 + @{a=b} + @c", { params: { "a=b": 1, "@c": 2 } }).mean, 5.5);
  assert.equal(stats("d4 # \ud83c", { maxSeconds: Infinity, maxMemory: Infinity }).mean, 2.5);
});

test("gives no part of an answer as the whole", () => {
  assert.throws(() => pipsum.outcomes("attack(5)", { game }), /several values for AC/);
  assert.throws(() => stats("(a: d2, b: d3)"), /a record has no statistics/);
  const start = game.indexOf("6 / n");
  assert.throws(
    () => stats("share(d2 - 1)", { game }),
    (/** @type {pipsum.InputError} */ { code, inGame, span }) =>
      code === "division-by-zero" && inGame && span !== undefined && span.start >= start,
  );
});

test("gives each die of a roll", () => {
  const { outcome, dice } = pipsum.play("4d6kh3 + @b", { seed: 1, params: { b: 2 } });
  assert.equal(outcome, 13);
  assert.equal(dice?.map((die) => (die.kept ? die.value : `(${die.value})`)).join(), "5,(1),2,4");
  const symbols = pipsum.play("2d{(a: 1)}");
  assert.deepEqual([symbols.outcome, symbols.dice?.[1]?.faces], [{ a: 2 }, [{ a: 1 }]]);
});

test("takes values as data", () => {
  const odd = '1d8", @other';
  const deck = new Map([
    [{ rank: 1, name: odd }, 3],
    [{ rank: 2, name: "" }, 1],
  ]);
  assert.deepEqual(pipsum.outcomes("draw(1, @deck).name", { params: { deck } }).rows, [
    { outcome: odd, p: 0.75 },
    { outcome: "", p: 0.25 },
  ]);
  const rules = "def fire(dice w) = repeat(w.shots, w.damage)\nfire(@gun) + @gun.kit.bonus";
  const [volley] = pipsum.rollsIn(rules);
  assert.ok(volley);
  const gun = { shots: 2n, damage: pipsum.asRoll("d6") };
  assert.equal(pipsum.mean("fire(@gun)", { game: rules, params: { gun } }).mean, 7);
  const hero = { kit: { bonus: 1.5, lucky: true }, dice: [4, 6] };
  const sum = "@hero.kit.bonus + @hero.kit.lucky + total(@hero.dice) + 0 * d6";
  assert.equal(pipsum.play(sum, { params: { hero } }).outcome, 12.5);
  assert.equal(prob('@kind == "d6"', { params: { kind: pipsum.asText("d6") } }).p, 1);

  /** @type {unknown[]} */
  const endless = [];
  endless.push(endless);
  assert.throws(() => table("@x", { params: { x: endless } }), LimitError);
  for (const x of [{ a: null }, [Number.NaN], new Map([[1, -1]]), [pipsum.asRoll("d")]]) {
    assert.throws(() => table("@x", { params: { x } }), InputError);
  }
});

test("answers a game file", () => {
  const game = readFileSync(process.env.PIPSUM_GAME ?? new URL(CRAPS, import.meta.url), "utf8");
  const [first] = pipsum.rollsIn(game);
  const { p_fraction } = prob(first?.formula ?? "", { game, outcome: "win", exact: true });
  assert.equal(p_fraction, "244/495");
});

test("weighs options, works out figures, searches and samples", () => {
  const options = pipsum.choose('best("keep": 3, "again": d6)', { exact: true });
  assert.deepEqual(
    options.map(({ option, mean, loss_fraction }) => [option, mean, loss_fraction]),
    [
      ["again", 3.5, "0"],
      ["keep", 3, "1/2"],
    ],
  );
  assert.equal(pipsum.figure("distance(2d6, d12)", { exact: true }).value_fraction, "1/4");
  assert.throws(() => pipsum.figure("d6"), /no figure/);
  assert.throws(() => pipsum.mean("mean(d6)"), /is a figure/);

  const game = "set n = 1..9\nfind least abs(mean((@n)d(@w.size)) - 20)\n1 / (d2 - 1)";
  const params = { w: { size: 6 } };
  const best = pipsum.find(null, { game, params, top: 2 });
  assert.deepEqual(
    best.map(({ parameters, value }) => [parameters.n, value]),
    [
      [6, 1],
      [5, 2.5],
    ],
  );
  assert.equal(pipsum.find("find most mean(d(@n))", { over: { n: [4, 100] } })[0]?.value, 50.5);
  assert.throws(() => pipsum.find(null), /nothing to find/);

  const hit = pipsum.sample("prob", "d20", 4000, { atLeast: 11, seed: 1 });
  assert.ok(!hit.exact && hit.samples === 4000 && Math.abs(hit.p - 0.5) < 0.04);
  assert.ok((hit.p_low ?? 1) < hit.p && hit.p < (hit.p_high ?? 0));
  const first = pipsum.sample("stats", "d1000", 100);
  assert.deepEqual(pipsum.sample("stats", "d1000", 100, { seed: first.seed }), first);
  assert.equal(pipsum.sample("table", "d2", 100).rows.length, 2);
  assert.throws(() => pipsum.sample("mean", "d6", 0.5), InputError);
});
