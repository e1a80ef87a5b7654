//! What a strategy's group asks of its members besides their kind.
//!
//! Rules see the graph with the solver's provisional edges. Some keep what they first find there, as LLVM's do.

use super::SchedGroup;
use super::mask::is_mfma_or_wmma;
use crate::analysis::overlap::bytes_of;
use crate::ir::Inst;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::Side;
use crate::target::{Opcode, Prop, op};

/// The most that a group of loads may fetch.
const LOAD_GROUP_BYTES: u32 = 16;
/// An exponential with this many users is a scale that all products share.
const MANY_USERS: usize = 8;

pub enum Rule {
    Opcode(&'static [Opcode]),
    /// It is this node or a later one.
    From(usize),
    /// It leads to one of these nodes.
    Enables(Vec<usize>),
    EnablesProduct(ChainLink),
    IsProduct(ChainLink),
    /// Whether it has many users, or, `through_users`, it or any of its successors has.
    HasManyUsers {
        wanted: bool,
        through_users: bool,
    },
    /// It follows a member of the group that is this many places earlier, if that has any.
    Follows(usize, Kinship),
    /// It is a `V_PERM` for the same LDS writes as the group's first member. These are the writes.
    PermutesFor(Vec<usize>),
    /// It follows a `V_PERM` that feeds the group this many places earlier, if that has any member.
    Refills {
        distance: usize,
        permutes: Vec<usize>,
    },
    FitsLoadGroup,
}

#[derive(Clone, Copy)]
pub enum Kinship {
    User,
    Successor,
    Descendant,
}

/// A matrix product, by the first of its chain and its place in that.
pub struct ChainLink {
    seed: usize,
    depth: usize,
    found: Option<usize>,
}

impl ChainLink {
    pub fn new(seed: usize, depth: usize) -> Self {
        Self { seed, depth, found: None }
    }

    fn node(&mut self, dag: &ScheduleDag) -> Option<usize> {
        let next = |&node: &usize| dag.neighbours_where(node, Side::Top, &is_mfma_or_wmma).first().copied();
        self.found = self.found.or_else(|| std::iter::successors(Some(self.seed), next).nth(self.depth));
        self.found
    }
}

pub fn is_permute(inst: &Inst) -> bool {
    inst.opcode == op::V_PERM_B32_e64
}

impl Rule {
    /// `groups` is the pipeline as far as the rule's own group.
    pub fn admits(&mut self, dag: &mut ScheduleDag, node: usize, groups: &[SchedGroup]) -> bool {
        let members = |distance: usize| Some(&groups.iter().nth_back(distance)?.members[..]);
        let own = members(0).unwrap_or_default();
        match self {
            Self::Opcode(opcodes) => opcodes.contains(&dag.nodes[node].inst.opcode),
            Self::From(first) => node >= *first,
            Self::Enables(targets) => targets.iter().any(|&target| dag.reaches(node, target)),
            Self::EnablesProduct(link) => link.node(dag).is_some_and(|product| dag.reaches(node, product)),
            Self::IsProduct(link) => link.node(dag) == Some(node),
            Self::HasManyUsers { wanted, through_users } => {
                let has_many = |node| dag.succs(node).filter(|edge| edge.kind.is_data()).count() >= MANY_USERS;
                *wanted == (has_many(node) || *through_users && dag.succs(node).any(|edge| has_many(edge.to)))
            }
            Self::Follows(distance, kinship) => members(*distance).is_some_and(|earlier| {
                earlier.is_empty() || earlier.iter().any(|&member| kinship.joins(dag, member, node))
            }),
            Self::PermutesFor(_) if !is_permute(dag.nodes[node].inst) => false,
            Self::PermutesFor(writes) if own.is_empty() => {
                let (known, is_write) = (writes.len(), |inst: &Inst| inst.has(Prop::DS) && inst.may_store());
                writes.extend(dag.neighbours_where(node, Side::Top, &is_write));
                writes.len() > known
            }
            Self::PermutesFor(writes) => dag.succs(node).any(|edge| writes.contains(&edge.to)),
            Self::Refills { distance, permutes } => {
                let Some(earlier) = members(*distance) else { return false };
                if permutes.is_empty() {
                    for &member in earlier {
                        permutes.extend(dag.neighbours_where(member, Side::Bottom, &is_permute));
                    }
                }
                earlier.is_empty() || permutes.iter().any(|&permute| dag.reaches(permute, node))
            }
            Self::FitsLoadGroup => {
                let first_operand = |&load: &usize| dag.nodes[load].inst.operands.first()?.reg();
                let bytes = own.iter().chain([&node]).filter_map(first_operand).map(|reg| bytes_of(dag.function, reg));
                !dag.nodes[node].is_bundle() && (own.is_empty() || bytes.sum::<u32>() <= LOAD_GROUP_BYTES)
            }
        }
    }
}

impl Kinship {
    fn joins(self, dag: &mut ScheduleDag, from: usize, to: usize) -> bool {
        match self {
            Self::User => dag.succs(from).any(|edge| edge.to == to && edge.kind.is_data()),
            Self::Successor => dag.succs(from).any(|edge| edge.to == to),
            Self::Descendant => dag.reaches(from, to),
        }
    }
}
