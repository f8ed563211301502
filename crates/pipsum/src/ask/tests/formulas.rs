//! Small random formulas that use every construct. Many are not valid, and are skipped.

use crate::notation::{Dialect, ParseOptions};
use crate::simulate::{Randomness, Seeded};

pub(super) struct Formulas {
    roller: Seeded,
    names: usize,
}

impl Formulas {
    pub(super) fn new(seed: u64) -> Self {
        Self { roller: Seeded::new(seed), names: 0 }
    }

    pub(super) fn next(&mut self) -> (String, ParseOptions) {
        let dialect = Dialect::ALL.get(self.below(8));
        let options = dialect.map_or_else(ParseOptions::new, |&it| ParseOptions::new().dialect(it));
        let depth = self.below(3);
        (self.formula(depth), options)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.roller.below(bound as u64).unwrap() as usize
    }

    /// Picks one of the templates between the bars, and fills in its capital letters.
    fn one_of(&mut self, templates: &str, depth: usize) -> String {
        let templates: Vec<_> = templates.split('|').collect();
        let template = templates[self.below(templates.len())];
        template.chars().map(|letter| self.fill(letter, depth)).collect()
    }

    fn fill(&mut self, letter: char, depth: usize) -> String {
        let templates = match letter {
            'F' => return self.formula(depth.saturating_sub(1)),
            'N' if self.names > 0 && self.below(2) == 0 => {
                return format!("(v{})", self.below(self.names));
            }
            'N' => "1|1|1|2|2|2|2|3|3|3|0|4|(d2)|(d3-1)",
            'D' => "NdS|NdSM|NdSM|NdSMM|NdSMM|NdSMMM|NdSR|NdSMR|NdSMMR|NdSRM",
            'S' => "2|3|3|3|4|4|5|f|f.1|{0:2,1,3}|{-2,1..2}|(d2+1)",
            'C' => "=|<|>|<=|>=|<>",
            'T' => "||N|CN|CN",
            'K' => "khN|khN|klN|dlN|dhN|kh|kN|plN|kCN|pCN",
            'M' => {
                "K|K|K|K|rT|roT|rrT|rNCN|rrNCN|!T|!|!!T|!!|!pT|!!pT|eN|xoT|xNCN|raCN|minN|maxN|u|uo"
            }
            'R' => "CN|CN|CNfN|csT|csCN|cfT|csCNdfT|dfT|sfT|csCNsf|even|odd|msCN|mt",
            'P' => "NdS|NdS|NdSM",
            other => return other.into(),
        };
        self.one_of(templates, depth)
    }

    fn formula(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.one_of("D|D|D|D|D|D|NdS|N|{P+P}K|{P+P-N}KK|{P+N}R|{P+P}KR", 0);
        }
        if self.below(7) == 0 {
            let value = self.formula(depth - 1);
            self.names += 1;
            let body = self.formula(depth);
            self.names -= 1;
            return format!("(let v{} = {value}; {body})", self.names);
        }
        let arithmetic = "F+F|F+F|F-F|F-N|-F|(F)*(F)|(F)*N|(F)/2|(F)/(F)|(F)//N|(F)%3|(F)^2|2^(F)|(F C F)|\
                          floor((F)/2)|round((F)/2)|ceil((F)/3)|abs(F)|sign(F)|min(F,F)|max(F,F,N)";
        let choices = "{F,F}K|{F,F,F}K|{F,F}R|{F,F}KR|(if F C N then F else F)|(if F then F else if F then N else F)|\
                       (F and F)|(F C N or not F)|repeat(N,F)|repeat(2,F)|draw(N,{0:2,1..3})+F|[[F]]d2";
        let templates = if self.below(2) == 0 { arithmetic } else { choices };
        self.one_of(templates, depth)
    }
}
