//! What each name stands for, block by block.

use std::{ops::Range, rc::Rc};

use rustc_hash::FxHashMap;

use super::expressions::Type;
use crate::expr::Expr;

/// What a name stands for. Gates and subroutines have names of their own.
#[derive(Clone)]
pub enum Symbol<'a> {
    Qubits(Rc<[usize]>),
    Bits(Range<usize>),
    Constant(Expr),
    /// A classical variable: what it was given, and how many measurements had been made by then.
    Variable(Type<'a>, Option<(Expr, usize)>),
}

pub struct Scopes<'a> {
    /// The program's own names, then those of each open block.
    blocks: Vec<FxHashMap<&'a str, Symbol<'a>>>,
    /// Where the running subroutine's blocks start. It does not see those of its caller.
    pub frame: usize,
    /// The variables assigned so far, each with its block.
    assigned: Vec<(usize, &'a str)>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self { blocks: vec![FxHashMap::default()], frame: 0, assigned: Vec::new() }
    }

    /// The blocks that can be seen, from the innermost.
    fn visible(&self) -> impl Iterator<Item = usize> + use<> {
        (self.frame.max(1)..self.blocks.len()).rev().chain([0])
    }

    pub fn get(&self, name: &str) -> Option<&Symbol<'a>> {
        self.visible().find_map(|block| self.blocks[block].get(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible().flat_map(|block| self.blocks[block].keys().copied())
    }

    /// Adds a name to the innermost block, and says whether it is new there.
    pub fn declare(&mut self, name: &'a str, symbol: Symbol<'a>) -> bool {
        self.blocks.last_mut().is_some_and(|block| block.insert(name, symbol).is_none())
    }

    pub fn assign(&mut self, name: &'a str, symbol: Symbol<'a>) {
        if let Some(block) = self.visible().find(|&block| self.blocks[block].contains_key(name)) {
            self.blocks[block].insert(name, symbol);
            self.assigned.push((block, name));
        }
    }

    /// Opens a block, and returns its place.
    pub fn open(&mut self) -> usize {
        self.blocks.push(FxHashMap::default());
        self.blocks.len() - 1
    }

    pub fn close(&mut self) {
        self.blocks.pop();
    }

    pub fn assignments(&self) -> usize {
        self.assigned.len()
    }

    /// Forgets the values given after so many [`Self::assignments`].
    pub fn forget_since(&mut self, assignments: usize) {
        for (block, name) in self.assigned.drain(assignments..) {
            let symbol = self.blocks.get_mut(block).and_then(|block| block.get_mut(name));
            if let Some(Symbol::Variable(_, value)) = symbol {
                *value = None;
            }
        }
    }
}
