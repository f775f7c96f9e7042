//! A circuit that prepares the state before some move, and runs the later moves as gates.

use std::collections::BTreeMap;

use super::{
    checks::{Checks, Flag},
    coherence::{Branch, all_branches, visible_branches},
    cone::{Cone, Entry},
    mixture::Mixture,
    wires::{WIRES, has, members, packed, set_of},
};
use crate::{
    Applied, Bits, Circuit, Kind, Step,
    synthesis::{Style, prepare, prepare_sparse},
};

/// A circuit, and the outcome that each of its valid bitstrings names.
#[derive(Clone, Debug)]
pub struct Cut {
    /// It is not yet compiled.
    pub circuit: Circuit,
    /// Any other bitstring is invalid.
    pub valid: BTreeMap<Bits, usize>,
}

/// The most that a cut may take, before it is compiled.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// Qubits.
    pub wires: usize,
    /// Terms in the state that it prepares.
    pub terms: usize,
    /// CNOTs, by [`Cut::cnots`].
    pub cnots: usize,
}

impl Size {
    /// Past this, building and compiling a circuit takes many seconds.
    pub const LARGEST: Self = Self { wires: 100, terms: 256, cnots: 3000 };
}

/// About how many CNOTs a gate comes to.
fn cnots_of(gate: &Applied) -> usize {
    match gate.width() {
        1 => 0,
        2 => gate.targets.len(),
        width => width * (width - 1),
    }
}

impl Cut {
    /// About how many CNOTs it comes to.
    pub fn cnots(&self) -> usize {
        self.circuit.gates().map(cnots_of).sum()
    }
}

impl Entry {
    fn cnots(&self) -> usize {
        match &self.shorter {
            Some(gates) => gates.iter().map(cnots_of).sum(),
            None => self.gate().map_or(0, cnots_of),
        }
    }
}

/// A cone's cuts, from the earliest to the present.
pub struct Cuts<'a> {
    cone: &'a Cone,
    /// The first entry that the next cut runs. There is none once the present has been offered.
    first: Option<usize>,
    /// The state just before it.
    state: Mixture,
    /// The last preparation that made its cut too long.
    too_long: Option<Preparation>,
}

/// What it took to prepare a checkpoint.
#[derive(Clone, Copy)]
struct Preparation {
    terms: usize,
    cnots: usize,
}

impl Cone {
    /// Its cuts.
    pub fn cuts(&self) -> Cuts<'_> {
        Cuts { cone: self, first: Some(0), state: self.start.clone(), too_long: None }
    }

    /// Its last cut, if that is no larger than this.
    pub fn latest(&self, size: Size) -> Option<Cut> {
        let mut cuts = self.cuts();
        while !cuts.is_at_last() {
            cuts.pass_move();
        }
        cuts.next_within(size)
    }

    /// The cut at the present, however large. It prepares the odds of the question's wires.
    pub fn present(&self) -> Cut {
        let mut cuts = self.cuts();
        while cuts.first.is_some() {
            cuts.pass_move();
        }
        let branches = visible_branches(&cuts.state, &[]).unwrap_or_default();
        Builder::new(self, self.entries.len(), &cuts.state).write(&branches, Style::Thrifty)
    }
}

impl Cuts<'_> {
    /// The next cut that is no larger than this.
    pub fn next_within(&mut self, size: Size) -> Option<Cut> {
        loop {
            let cut = self.cut_at(self.first?, size);
            self.pass_move();
            if cut.is_some() {
                return cut;
            }
        }
    }

    fn cut_at(&mut self, first: usize, size: Size) -> Option<Cut> {
        let Self { cone, state, too_long, .. } = self;
        let builder = Builder::new(cone, first, state);
        // Joining wires saves a part of the gates, and never most of a long circuit.
        let may_join = cone.question.decides
            && cone.question.style == Style::Thrifty
            && builder.cnots_of_moves() / 3 <= size.cnots;
        let joined = if may_join { cone.with_joined_wires(first, state) } else { None };
        match &joined {
            Some(joined) => Builder::new(joined, 0, &joined.start).build(size, too_long),
            None => builder.build(size, too_long),
        }
    }

    fn is_at_last(&self) -> bool {
        let Cone { entries, steps, question, must_run, .. } = self.cone;
        let next = self.first.and_then(|first| entries.get(first));
        next.is_none_or(|entry| *must_run && steps[entry.step].number == question.number)
    }

    fn pass_move(&mut self) {
        let Cone { entries, steps, .. } = self.cone;
        let number = |entry: &Entry| steps[entry.step].number;
        let is_at_last = self.is_at_last();
        let Some(mut place) = self.first.take().filter(|_| !is_at_last) else { return };
        let passed = number(&entries[place]);
        while let Some(entry) = entries.get(place).filter(|entry| number(entry) == passed) {
            if let Some(gate) = entry.gate() {
                self.state.apply(gate);
            }
            place += 1;
            self.state.reduce(self.cone.live_before(place));
        }
        self.first = Some(place);
    }
}

/// Writes one cut.
struct Builder<'a> {
    cone: &'a Cone,
    state: &'a Mixture,
    entries: &'a [Entry],
    /// The wires that it has used so far.
    used: u128,
    circuit: Circuit,
}

impl<'a> Builder<'a> {
    fn new(cone: &'a Cone, first: usize, state: &'a Mixture) -> Self {
        let entries = &cone.entries[first..];
        let gates = entries.iter().filter_map(Entry::gate);
        let used = cone.live_before(first) | set_of(gates.flat_map(Applied::qubits));
        Self { cone, state, entries, used, circuit: Circuit::default() }
    }

    fn gates(&self) -> Vec<&'a Applied> {
        self.entries.iter().filter_map(Entry::gate).collect()
    }

    fn cnots_of_moves(&self) -> usize {
        self.entries.iter().map(Entry::cnots).sum()
    }

    fn build(self, size: Size, too_long: &mut Option<Preparation>) -> Option<Cut> {
        if self.used.count_ones() as usize > size.wires.min(Size::LARGEST.wires)
            || self.cnots_of_moves() > size.cnots
            || self.state.support().len() > size.terms
        {
            return None;
        }
        let style = self.cone.question.style;
        let branches = match style {
            Style::Plain => all_branches(self.state),
            Style::Thrifty => visible_branches(self.state, &self.gates())?,
        };
        let terms = branches.iter().map(|branch| branch.terms.len()).sum();
        let of_moves = self.cnots_of_moves();
        // Finding a preparation is slow, and one of no fewer terms is seldom shorter than the last.
        let is_hopeless =
            too_long.is_some_and(|last| terms >= last.terms && of_moves + last.cnots > size.cnots);
        if terms > size.terms || is_hopeless && !self.entries.is_empty() {
            return None;
        }
        let cut = self.write(&branches, style);
        if cut.cnots() > size.cnots {
            *too_long = Some(Preparation { terms, cnots: cut.cnots() - of_moves });
        }
        (cut.circuit.qubits.len() <= size.wires && cut.cnots() <= size.cnots).then_some(cut)
    }

    fn write(mut self, branches: &[Branch], style: Style) -> Cut {
        let question = &self.cone.question;
        let gates = self.gates();
        self.circuit.title.clone_from(&question.title);
        self.circuit.qubits.clone_from(&question.labels);
        self.circuit.qubits.resize(WIRES, String::new());
        let asked = set_of(question.wires.iter().copied());
        let checks = if question.decides {
            Checks::of(self.state, &gates, asked, self.spare_wire())
        } else {
            Checks::none(self.state, &gates, asked)
        };
        if checks.early_flag.or(checks.late_flag).is_some() {
            self.add_wire(Step::CHECK.to_owned());
        }
        self.prepare(branches, checks.early_flag, style);
        self.run_moves();
        if let Some(flag) = checks.late_flag {
            self.work_out(flag);
        }

        let read =
            Vec::from_iter(question.wires.iter().copied().chain(members(checks.read & !asked)));
        self.circuit.measure(read.iter().copied());
        let valid = checks.endings.iter().filter_map(|&bits| {
            let outcome = question.outcomes.get(&packed(bits, &question.wires))?;
            let ones = (0..read.len()).filter(|&bit| has(bits, read[bit]));
            Some((Bits::with_ones(read.len(), ones), *outcome))
        });
        Cut { valid: valid.collect(), circuit: self.circuit.without_idle_qubits() }
    }

    /// It comes after the game's own wires, if there is room.
    fn spare_wire(&self) -> usize {
        let highest = WIRES - self.used.leading_zeros() as usize;
        if highest < WIRES { highest } else { self.used.trailing_ones() as usize }
    }

    fn add_wire(&mut self, label: String) -> usize {
        let wire = self.spare_wire();
        self.used |= 1 << wire;
        self.circuit.qubits[wire] = label;
        wire
    }

    /// Prepares the state at the cut. Ancillas hold each branch's number.
    fn prepare(&mut self, branches: &[Branch], flag: Option<Flag>, style: Style) {
        let highest = branches.iter().map(|branch| branch.number).max().unwrap_or(0);
        let width = usize::BITS - highest.leading_zeros();
        let ancillas = Vec::from_iter((0..width).map(|bit| self.add_wire(format!("layer{bit}"))));
        let whole = |number: usize, bits: u128| {
            let ones = (0..ancillas.len()).filter(|bit| number >> bit & 1 == 1);
            flag.map_or(bits, |flag| flag.raised(bits)) | set_of(ones.map(|bit| ancillas[bit]))
        };
        let mut groups = Vec::new();
        for Branch { number, terms } in branches {
            groups.push(Vec::from_iter(terms.iter().map(|term| (whole(*number, term.0), term.1))));
        }
        let qubits =
            Vec::from_iter(members(groups.iter().flatten().fold(0, |set, term| set | term.0)));
        if qubits.is_empty() {
            return;
        }
        for term in groups.iter_mut().flatten() {
            term.0 = packed(term.0, &qubits);
        }
        let first_move = self.entries.first().map(|entry| self.cone.steps[entry.step].number);
        let number = first_move.map_or(self.cone.question.number, |first| first.saturating_sub(1));
        self.circuit.begin_step(number, Step::CHECKPOINT);
        match style {
            Style::Plain => prepare(&mut self.circuit, &qubits, groups.concat(), Style::Plain),
            Style::Thrifty => prepare_sparse(&mut self.circuit, &qubits, &groups),
        }
    }

    fn run_moves(&mut self) {
        for entries in self.entries.chunk_by(|a, b| a.step == b.step) {
            self.circuit.steps.push(self.cone.steps[entries[0].step].clone());
            for entry in entries {
                let Some(gates) = &entry.shorter else {
                    self.circuit.push(entry.op.clone());
                    continue;
                };
                for gate in gates {
                    self.circuit.push(gate.clone());
                }
            }
        }
    }

    fn work_out(&mut self, flag: Flag) {
        self.circuit.begin_step(self.cone.question.number, Step::CHECK);
        if flag.is_inverted {
            self.circuit.push(Applied::new(Kind::X, &[flag.wire]));
        }
        for wire in members(flag.over) {
            self.circuit.push(Applied::cx(wire, flag.wire));
        }
    }
}
