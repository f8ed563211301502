//! Small random games that use every construct, with each value of the kind that its place needs.
//!
//! In a template a capital is a hole for a formula of one sort:
//!
//! | | one | pool | | |
//! |---|---|---|---|---|
//! | number | `N` | `P` | `C` is a count from 0 to 3 | `B` is yes or no |
//! | text | `T` | `W` | `L` is a constant | `K` is a comparison |
//! | record | `R` | `Q` | `S` is the template's own sort | `A` is any sort that can be named |
//!
//! `V` is a fixed pool, `U` the subsets of a pool, and `X` a list of at least one number.
//! `@P` names a pool, as after `let`, and `#P` its items, as after `for`. The other holes see those
//! names. `^` is the latest name, and `~` is a call that a def makes to itself.

use crate::simulate::{Randomness, Seeded};

/// What a game has besides finite rules, which keeps most of them within reach of enumeration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Theme {
    Finite,
    Conditions,
    Explosions,
    Cycles,
    Choices,
}

pub(super) struct File {
    pub(super) theme: Theme,
    pub(super) text: String,
    /// If the roll ends in a condition: the same roll, with [`REJECTED`] where that fails.
    pub(super) unconditioned: Option<String>,
}

pub(super) const REJECTED: &str = "rejected";

/// What a game may need, each with the signs of that. A field must occur in some record.
const SHARED_DEFS: [(&[&str], &str); 3] = [
    (&[".x", ".y", "by:"], "def blank = (x: 0, y: 0); "),
    (&["walk"], "def walk(s, face, n) = (2 * s + face * n) % 5; "),
    (&["pair"], "def pair(s, face, a, b) = max(2 * s + a - b, 0); "),
];

/// The second space tells it from the end of a `let`.
const DEF_END: &str = ";  ";

#[derive(Clone)]
struct Def {
    name: String,
    parameters: Vec<char>,
    sort: char,
}

pub(super) struct Files {
    roller: Seeded,
    theme: Theme,
    names: Vec<(String, char)>,
    /// How many names of this game nothing mentions.
    unused: usize,
    defs: Vec<Def>,
    /// The def being written, and the template of the first argument with which it calls itself.
    own: Option<(Def, &'static str)>,
}

impl Files {
    pub(super) fn new(seed: u64) -> Self {
        let roller = Seeded::new(seed);
        Self {
            roller,
            theme: Theme::Finite,
            names: Vec::new(),
            unused: 0,
            defs: Vec::new(),
            own: None,
        }
    }

    /// A game in which every def and every `let` is used.
    pub(super) fn next(&mut self) -> File {
        loop {
            self.unused = 0;
            let file = self.any();
            let is_used = |def: &Def| {
                let after = file.text.rsplit_once(&format!("def {}", def.name)).unwrap().1;
                after[after.find(DEF_END).unwrap()..].contains(&def.name)
            };
            if self.defs.iter().all(is_used) && self.unused == 0 && file.text.len() > 30 {
                return file;
            }
        }
    }

    fn any(&mut self) -> File {
        use Theme::*;
        self.theme = self.pick(&[Finite, Finite, Finite, Conditions, Explosions, Cycles, Choices]);
        self.defs.clear();
        let mut text = String::new();
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]).max(usize::from(self.theme == Cycles)) {
            text += &self.def();
        }
        self.names.clear();
        let (sort, depth) = (self.pick(b"NNNNBPTRX").into(), 1 + self.below(2));
        let mut unconditioned = None;
        if self.theme == Conditions && self.below(2) == 0 {
            let parts = self.one_of(
                "let @P;$S$count(^ K L) K C|let @P; let @N;$S$(^ K N or B)",
                sort,
                depth,
            );
            let [lets, result, test] = parts.split('$').collect::<Vec<_>>()[..] else {
                unreachable!()
            };
            unconditioned =
                Some(format!("{text}{lets} if {test} then {result} else \"{REJECTED}\""));
            text += &format!("{lets} {result} given {test}");
        } else if !self.defs.is_empty() && self.below(5) > 0 {
            text += &self.call(self.defs[self.defs.len() - 1].clone(), "C", 1);
        } else {
            text += &self.one_of("S|S|let @A; S|let @P; S|let @P; let @A; S", sort, depth + 1);
        }
        let needed =
            SHARED_DEFS.iter().filter(|(signs, _)| signs.iter().any(|it| text.contains(it)));
        let shared: String = needed.map(|it| it.1).collect();
        let unconditioned = unconditioned.map(|text| format!("{shared}{text}"));
        File { theme: self.theme, text: format!("{shared}{text}"), unconditioned }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.roller.below(bound as u64).unwrap() as usize
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn def(&mut self) -> String {
        let is_cyclic = self.theme == Theme::Cycles;
        let calls_itself = is_cyclic || self.below(3) == 0;
        let mut parameters = if calls_itself { vec!['C'] } else { Vec::new() };
        for _ in 0..self.below(3 - usize::from(calls_itself)) {
            parameters.push(self.pick(b"NNCPPPTRQX").into());
        }
        let sort = self.pick(b"NNNBPPTRX").into();
        let def = Def { name: format!("fun{}", self.defs.len()), parameters, sort };
        self.names.clear();
        let mut heading = Vec::new();
        for (place, &sort) in def.parameters.iter().enumerate() {
            let is_dice = (place > 0 || !calls_itself) && self.below(4) == 0;
            heading.push(format!("{}v{place}", if is_dice { "dice " } else { "" }));
            self.names.push((format!("v{place}"), sort));
        }
        let body = if calls_itself {
            self.own = Some((def.clone(), if is_cyclic { "v0|C|(v0 + C) % 3" } else { "v0 - 1" }));
            let end =
                if is_cyclic { "d2 == 1|d3 > 1|v0 == 0 or d2 == 1|d4 > v0" } else { "v0 <= 0" };
            let (end, last) = (self.one_of(end, sort, 0), self.formula(sort, 0));
            let again = self.one_of(recursions(sort, is_cyclic), sort, 1);
            format!("if {end} then {last} else {again}")
        } else {
            self.one_of("S|let @A; S", sort, 2)
        };
        let heading =
            if heading.is_empty() { String::new() } else { format!("({})", heading.join(", ")) };
        let text = format!("def {}{heading} = {body}{DEF_END}", def.name);
        self.defs.push(def);
        text
    }

    /// A first argument that is a count comes from these templates.
    fn call(&mut self, def: Def, first: &str, depth: usize) -> String {
        let mut arguments = Vec::new();
        for (place, &sort) in def.parameters.iter().enumerate() {
            arguments.push(self.one_of(
                if (place, sort) == (0, 'C') { first } else { "S" },
                sort,
                depth,
            ));
        }
        if arguments.is_empty() {
            def.name
        } else {
            format!("{}({})", def.name, arguments.join(", "))
        }
    }

    /// Picks one of the templates between the bars, and fills its holes one level less deep.
    fn one_of(&mut self, templates: &str, own: char, depth: usize) -> String {
        let template: Vec<_> =
            self.pick(&templates.split('|').collect::<Vec<_>>()).chars().collect();
        let (height, inner) = (self.names.len(), depth.saturating_sub(1));
        let mut pieces = vec![None; template.len()];
        for place in (0..template.len()).filter(|&place| "@#".contains(template[place])) {
            let sort = match template[place + 1] {
                'A' => self.pick(b"NNCPPPPTRQX").into(),
                sort => sort,
            };
            let (name, value) =
                (format!("v{}", self.names.len()), self.formula(sort, inner.min(1)));
            let (joint, sort) = match (template[place], sort) {
                ('@', _) => ("=", sort),
                (_, 'P' | 'V' | 'X') => ("in", 'N'),
                (_, 'U') => ("in", 'P'),
                (_, 'W') => ("in", 'T'),
                _ => ("in", 'R'),
            };
            (pieces[place], pieces[place + 1]) =
                (Some(format!("{name} {joint} {value}")), Some(String::new()));
            self.names.push((name, sort));
        }
        let fill = |(piece, &letter): (Option<String>, &char)| {
            piece.unwrap_or_else(|| match letter {
                '^' => self.names[self.names.len() - 1].0.clone(),
                '~' => {
                    let (def, first) = self.own.clone().unwrap();
                    self.call(def, first, 1)
                }
                'S' => self.formula(own, inner),
                'A'..='Z' => self.formula(letter, inner),
                other => other.into(),
            })
        };
        let text: String = pieces.into_iter().zip(&template).map(fill).collect();
        let mentions = |(name, _): (String, char)| text.matches(&name).count();
        self.unused += self.names.drain(height..).map(mentions).filter(|&times| times == 1).count();
        text
    }

    fn names_of(&self, sort: char) -> Vec<String> {
        let fits = |known: char| known == sort || (known, sort) == ('C', 'N');
        self.names.iter().filter(|it| fits(it.1)).map(|it| it.0.clone()).collect()
    }

    fn formula(&mut self, sort: char, depth: usize) -> String {
        if sort == 'U' {
            let pool = self.names_of('P').pop();
            return format!("subsets({})", pool.as_deref().unwrap_or("{1, 2, 2}"));
        }
        let names = self.names_of(sort);
        if !names.is_empty() && self.below(4) < if depth == 0 { 3 } else { 1 } {
            return self.pick(&names);
        }
        let defs: Vec<_> = self.defs.iter().filter(|def| def.sort == sort).cloned().collect();
        if !defs.is_empty() && self.below(if depth == 0 { 6 } else { 2 }) == 0 {
            let def = self.pick(&defs);
            return self.call(def, "C", depth);
        }
        let templates = match (self.theme, sort) {
            (Theme::Explosions, 'P') if self.below(3) == 0 => {
                "d3!|2d3!|(C)d4!|2d3!!|3d3!kh2|2d3!p|2d3r1|2d{0, 1, 3}!"
            }
            // A pool that has a name should be read, and in several ways.
            (_, 'N') if depth == 0 && !self.names_of('P').is_empty() => {
                "P|count(P)|count(P K L)|highest(P)|lowest(P)|nth(P, 2)|straight(P)|highest(sets(P))|beats(P, P)|max(P)|same(P, P)|scan(walk, 0, P)|(L in P)|\
                 (let @P; nth(^, 1) - 2 * nth(^, 3) + nth(^, 2) K L)"
            }
            _ if depth == 0 || "KLV".contains(sort) => leaves(sort),
            (Theme::Conditions, _) if self.below(3) == 0 => {
                "(let @P; if count(^ K L) then S else S given count(^ K L) K C)|\
                 (let @N; if ^ K L then S else S given ^ K N or B)|(let @A; let @P; S given highest(^) >= 2)"
            }
            (Theme::Choices, 'N') if self.below(3) > 0 => {
                "best(N, N)|least(N, N)|best(N, N, N)|(let @N; best(^, N))|(let @P; least(N, ^))|\
                 best(N for #V)|least(^ * N for #V if ^ != 2)|best(N + ^ for #V for #V)|\
                 (let @P; best(N for #U))|best(N - count(^) for #U)|least(highest(^ + P) + N for #U)"
            }
            _ if self.below(5) == 0 => "(let @A; S)|(let @P; let @A; S)|(if B then S else S)",
            _ => branches(sort),
        };
        self.one_of(templates, sort, depth)
    }
}

fn leaves(sort: char) -> &'static str {
    match sort {
        'K' => "==|==|!=|<|<=|>|>=|>=",
        'L' => "0|1|1|2|2|2|3|3",
        'C' => "0|1|1|2|2|2|2|3|(d2)|(d3 - 1)",
        'N' => "L|L|d2|d3|P|count(P)|count(P K L)|count(P K L)|highest(P)|lowest(P)|nth(P, 2)|R.x",
        'B' => "(N K N)|(N K L)|(T == \"a\")",
        'P' => {
            "d3|2d2|2d3|2d3|3d2|3d3|2d4|3d3kh2|(C)d3|2d{0:2, 1, 3}|2d{-1, 1, 2}|{1..3}|{1, 2:2}|{}|draw(2, {1..3:2})"
        }
        'X' => "[2, 1]|[d2, 3]|[d2:2]|[1..3]|sorted(2d3)|[L]",
        'V' => "{0..2}|{1, 3}|{1, 1, 2}",
        'T' => "\"a\"|\"b\"|d{\"a\", \"b\"}|d{\"a\":2, \"c\"}",
        'W' => {
            "2d{\"a\", \"b\"}|3d{\"a\":2, \"c\"}|{\"a\", \"b\":2}|draw(2, {\"a\":2, \"b\", \"c\"})"
        }
        'R' => "(x: L)|(x: d2, y: 1)|(y: L)|d{0, (x: 1), (x: 1, y: -1)}",
        _ => {
            "2d{0, (x: 1), (y: 1)}|3d{(x: 1), (x: -1, y: 2)}|draw(2, {(x: 1, y: 1), (x: 1, y: 2):2, (x: 2, y: 1)})"
        }
    }
}

fn branches(sort: char) -> &'static str {
    match sort {
        'C' => "min(count(P K L), 3)|(if B then C else C)|B",
        'N' => {
            "(N + N)|(N + N)|(N - N)|(N * N)|max(N, N)|min(N, L)|(N // 2)|(N % 3)|abs(N - N)|repeat(C, N)|B|P|P|\
             count(P)|count(P K N)|count(P K N)|count((N + 0) K P)|count(P K highest(P))|nth(P, C)|nth(P, 2)|\
             straight(P)|straight(P)|beats(P, P)|beats(P, P)|highest(sets(P))|count(unique(P))|R.x|(R.x - R.y)|\
             Q.y|count(W == T)|count(Q != R)|count(unique(W))|(let @W; count(^ == T) + N)|(10 * highest(P) + lowest(P))|{N, N}kh1|(C)d3>=2|\
             min(P)|max(N)|total(P)|count(highest(P) K P)|count(^ K N for #P)|(let @P; count(^ K L or ^ == 2))|\
             X[1]|total(X)|count(X K L)|max(X)|count(P in V)|sorted(P + d3)[1]|(let @C; d{1:1/2, 2:^/3})|\
             scan(walk, C, P)|scan(pair, 0, P, P)"
        }
        'B' => {
            "(N K N)|(N K N)|(B and B)|(B or B)|(not B)|(T == T)|(T != N)|(R == R)|same(P, P)|same(W, W)|(P == {1, 2})|(sets(P) != {2, 1})|\
             (N in P)|(N not in X)|(X == X)|chance(C/3)"
        }
        'P' => {
            "(P + P)|(P + P)|(let @C; highest(P, ^))|highest(P, 2)|lowest(P, L)|lowest(P)|unique(P)|sets(P)|without(P, P)|\
             common(P, P)|{N, N}|{N:C}|{N:2, L}|{1..C}|{C..3:C}|{N for #P}|{^ + N for #P if B}|{^ for #P if ^ K N}|\
             {if ^ == 1 then d3 else ^ for #P}|{N + ^ for #P for #V}|{^.x for #Q}|{^ == \"a\" for #W}|Q.x|sets(W)|\
             sets(Q)|draw(C, P + {1..3})|draw(1, P)|(let @P; ^ + draw(1, without({1..4:2}, ^)))|(C)d(C + 1)|\
             3d3ro1|3d3dl1|2d3min2|2d3xo|{N, N, N}kh2|{2d2 + d3}kl2|{N / 2:2}|{^ + N for #X}|{highest(^) for #U}"
        }
        'X' => {
            "(X + X)|put(X, 1, N)|[^ + N for #X]|([L] + [^ for #X if B])|[N, N:C]|(X[1..1] + sorted(P))"
        }
        'T' => {
            "(if B then T else T)|(if B then \"a\" else if B then \"b\" else \"c\")|draw(1, W + {\"c\"})"
        }
        'W' => {
            "(W + W)|unique(W)|without(W, W)|common(W, W)|{T, T}|{T:C}|{T for #P}|{^ for #W if ^ != T}"
        }
        'R' => "(x: N, y: N)|(y: N, x: B)|(R + R)|(R - R)|repeat(C, R)|Q|Q",
        _ => {
            "(Q + Q)|unique(Q)|without(Q, Q)|common(Q, Q)|{R:C}|{(x: ^, y: N) for #P}|{^ for #Q if ^.x K L}|draw(1, Q + {R})|\
             highest(Q, by: x)|lowest(Q, by: y)"
        }
    }
}

/// What a def may do with calls to itself. In a cycle it makes too few to go on for ever.
fn recursions(sort: char, is_cyclic: bool) -> &'static str {
    match (sort, is_cyclic) {
        ('N', true) => {
            "~|~|1 + ~|C + ~|let @P; count(^ K L) + ~|1 - ~|if B then ~ else N|min(~, N)|if d4 == 1 then ~ + ~ else N"
        }
        ('N', false) => {
            "~|N + ~|let @A; N + ~|max(~, N)|~ - ~|2 * ~ + N|if B then ~ else N + ~|let @P; if B then ~ else N"
        }
        ('B', _) => "~|not ~|B and ~|B or not ~|let @A; if B then ~ else B",
        ('P', false) => "~|P + ~|highest(P + ~, 2)|sets(P) + ~|unique(~ + P)",
        ('X', false) => "~|X + ~|~ + X|let @A; ~ + X + X",
        ('R', false) => "~|R + ~|let @A; if B then ~ else R - ~",
        _ => "~|let @A; if B then ~ else S",
    }
}
