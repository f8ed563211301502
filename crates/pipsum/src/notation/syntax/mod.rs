//! From text to a tree, by recursive descent. Nothing here knows a name or a parameter's value.
//!
//! Broken text gives a tree too: it ends in [`SyntaxKind::Broken`] where the first fault was met.
//!
//! ```text
//! item    = { "def" name [ "(" parameters ")" ] "=" closed ";" } closed
//! closed  = formula [ "given" logic ]
//! formula = { "let" name "=" formula ";" } ( "if" logic "then" formula "else" formula | logic )
//! logic   = roll, joined by "not", "and", "or"
//! roll    = sum [ ( cmp | [ "not" ] "in" ) sum ]
//! sum     = product { ("+" | "-") product }
//! product = unary { ("*" | "/" | "//" | "%" | " x ") unary }
//! unary   = { "+" | "-" } atom { "." name | index } [ ("^" | "**") unary ]
//! atom    = dice {modifier} | group {modifier} | amount | name | name "(" list ")" | text | record
//!           | number "%" | "[" [ entries | closed each ] "]"
//! index   = "[" closed [ ".." formula ] "]"
//! dice    = [amount] "d" ( amount | "%" | "F" | "F.1" | "F.2" | faces )
//! group   = "{" [ entries | closed each ] "}" | "(" list ")"
//! amount  = number | parameter | "(" formula ")" | "[[" formula "]]"
//! ```

mod arithmetic;
mod atom;
mod calls;
mod collections;
mod comments;
mod comparison;
mod defs;
mod dice;
mod faults;
mod folded;
mod formula;
mod keywords;
mod leftover;
mod lists;
mod modifier;
mod phrases;
mod placeholder;
mod slips;
mod source;
mod spaced;
mod spelling;
mod tokens;
mod tree;
mod words;

pub(super) use calls::NUMBER_FUNCTIONS;
pub(super) use comparison::comparison_in;
pub(super) use formula::{is_joint, is_keyword};
pub(super) use placeholder::braces_length;
pub(super) use source::{LABEL, PARAMETER, Source};
pub(super) use spelling::{ModifierName, Spelling};
pub(super) use tokens::tokens;
pub use tokens::{FormulaToken, TokenClass};
pub(super) use tree::*;

use super::dialect::Rulebook;
use crate::error::{Error, Span};
use source::is_word_byte;

const DEEPEST: usize = 256;
/// An optimised build stays well below this. Without optimisation, the longest ways round the
/// grammar could overflow a 2 MiB stack before they are [`DEEPEST`].
const MOST_STACK_BYTES: usize = 1792 << 10;

/// A formula's text and tree.
pub(super) struct SyntaxTree<'a> {
    pub(super) source: Source<'a>,
    pub(super) defs: Vec<DefSyntax>,
    pub(super) root: Syntax,
    /// Whether anything follows the defs. If not, the root is broken.
    pub(super) has_roll: bool,
    pub(super) fault: Option<Error>,
    /// On what was read as a comment.
    pub(super) notes: Vec<String>,
    pub(super) rulebook: Rulebook,
}

/// With `yes_or_no`, no other kind of result makes sense.
pub(super) fn parse(source: Source, rulebook: Rulebook, yes_or_no: bool) -> SyntaxTree {
    tree_of(source, rulebook, |parser| parser.item(yes_or_no))
}

/// Parses the value of the parameter at `span`, as if it stood there in brackets.
pub(super) fn parse_value(
    mut source: Source,
    rulebook: Rulebook,
    usage: ParameterUse,
    span: Span,
    stack: StackGuard,
) -> SyntaxTree {
    source.stands_for = Some(span);
    tree_of(source, rulebook, |parser| {
        (parser.depth, parser.stack) = (usage.depth, stack);
        parser.joined_parameter = usage.needs_sign.then_some(0);
        parser.nested(|parser| parser.whole_formula(false))
    })
}

fn tree_of(
    source: Source,
    rulebook: Rulebook,
    read: impl FnOnce(&mut FormulaParser) -> Syntax,
) -> SyntaxTree {
    let mut parser = FormulaParser::new(&source, rulebook);
    let mut root = read(&mut parser);
    // Whatever else is wrong may only follow from this.
    if let Some(error) = source.encoding_fault(&parser.comments) {
        parser.fault = None;
        root = parser.fail(error);
        for def in &mut parser.defs {
            def.body = Syntax { kind: SyntaxKind::Broken(None), place: root.place.clone() };
            def.is_broken = true;
        }
    }
    let FormulaParser { fault, notes, rulebook, defs, has_roll, .. } = parser;
    SyntaxTree {
        source,
        defs,
        root,
        has_roll,
        fault: fault.map(|(error, _)| error),
        notes,
        rulebook,
    }
}

/// Tells when recursion must stop.
#[derive(Clone, Copy)]
pub(crate) struct StackGuard(usize);

impl StackGuard {
    pub(crate) fn new() -> Self {
        let marker = 0u8;
        Self(std::ptr::from_ref(std::hint::black_box(&marker)).addr())
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes_used() > MOST_STACK_BYTES
    }

    pub(crate) fn bytes_used(&self) -> usize {
        Self::new().0.abs_diff(self.0)
    }
}

struct FormulaParser<'a> {
    source: &'a Source<'a>,
    rulebook: Rulebook,
    /// Just past the last thing read.
    at: usize,
    depth: usize,
    stack: StackGuard,
    /// The place of a comparison that compares totals even though it may touch dice.
    total_comparison: Option<usize>,
    /// The place of a bracket around the whole of a yes-or-no question.
    yes_or_no_bracket: Option<usize>,
    last_dice_end: Option<usize>,
    last_call: Option<Place>,
    last_name: Option<Place>,
    in_def: bool,
    defs: Vec<DefSyntax>,
    has_roll: bool,
    /// The place of a parameter that has no operator before it.
    joined_parameter: Option<usize>,
    /// The first fault, and how far reading had got.
    fault: Option<(Error, usize)>,
    notes: Vec<String>,
    /// The words that were skipped as a chat's comment, in order.
    comments: Vec<Place>,
    /// The class of each byte, if tokens are wanted.
    classes: Vec<TokenClass>,
}

impl<'a> FormulaParser<'a> {
    fn new(source: &'a Source<'a>, rulebook: Rulebook) -> Self {
        Self {
            source,
            rulebook,
            at: 0,
            depth: 0,
            stack: StackGuard::new(),
            total_comparison: None,
            yes_or_no_bracket: None,
            last_dice_end: None,
            last_call: None,
            last_name: None,
            in_def: false,
            defs: Vec::new(),
            has_roll: true,
            joined_parameter: None,
            fault: None,
            notes: source.notes.clone(),
            comments: Vec::new(),
            classes: Vec::new(),
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.source.text_from(self.at)
    }

    /// The place of the next thing to read.
    fn next(&self) -> usize {
        self.source.past_blanks(self.at)
    }

    /// The text from the next thing to read.
    fn ahead(&self) -> &'a [u8] {
        self.source.text_from(self.next())
    }

    fn skip_blanks(&mut self) -> usize {
        self.at = self.next();
        self.at
    }

    /// Reads `symbol` if it comes next.
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.ahead().starts_with(symbol.as_bytes());
        if found {
            self.at = self.next() + symbol.len();
        }
        found
    }

    /// Reads the keyword `word` if it comes next and is not just the start of a longer word.
    fn eat_word(&mut self, word: &str) -> bool {
        let after = self.ahead().strip_prefix(word.as_bytes());
        let found = after.is_some_and(|after| !after.first().copied().is_some_and(is_word_byte));
        if found {
            self.at = self.next() + word.len();
            self.classify(self.at - word.len()..self.at, TokenClass::Keyword);
        }
        found
    }

    /// Reads the partner of the bracket at `opening`, or else gives the broken node.
    fn close(&mut self, opening: usize, closer: &str) -> Option<Syntax> {
        (!self.eat(closer)).then(|| self.fail(self.unclosed(opening, closer)))
    }

    /// Reads something one level deeper.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Syntax) -> Syntax {
        if self.depth >= DEEPEST || self.stack.is_full() {
            let how = format!("more than {} deep", self.depth);
            return self.fail(self.source.too_deep(self.at.saturating_sub(1)..self.at, &how));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// What was read since `start`.
    fn since(&self, start: usize, kind: SyntaxKind) -> Syntax {
        Syntax { kind, place: start..self.at }
    }

    /// Records a fault and skips to the end, so that every construct under way stops.
    #[cold]
    fn fail(&mut self, error: Error) -> Syntax {
        self.fault.get_or_insert((error, self.at));
        self.at = self.source.bytes.len();
        self.since(self.at, SyntaxKind::Broken(None))
    }

    #[cold]
    fn fail_after(&mut self, before: Syntax, error: Error) -> Syntax {
        Syntax { kind: SyntaxKind::Broken(Some(before.into())), ..self.fail(error) }
    }

    fn classify(&mut self, place: Place, class: TokenClass) {
        self.classes.get_mut(place).unwrap_or_default().fill(class);
    }

    /// Gives plain numbers the class of what they belong to.
    fn classify_numbers<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Syntax>,
        class: TokenClass,
    ) {
        for node in nodes.into_iter().filter(|node| matches!(node.kind, SyntaxKind::Number)) {
            self.classify(node.place.clone(), class);
        }
    }
}
