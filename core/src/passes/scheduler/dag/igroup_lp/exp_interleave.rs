//! `IGLP_OPT 2`, for the softmax of an attention kernel: an FMA, an exponential, a conversion and a pack make each
//! input of a matrix product.
//!
//! The inputs are made in rounds, each of which enables a few products. The pipeline runs the stages a round apart:
//! beside the products of one round go the conversions of the next, the exponentials of the one after, and the FMAs of
//! the one after that. LLVM applies it to two shapes of kernel only.

use super::Plan;
use super::mask::{SchedGroupMask as Mask, is_lds_read, is_mfma_or_wmma};
use super::rule::{ChainLink, Kinship, Rule};
use crate::ir::Inst;
use crate::passes::scheduler::dag::ScheduleDag;
use crate::passes::scheduler::reason::Side;
use crate::target::{Opcode, Prop, op};

const FMAS: &[Opcode] = &[op::V_FMA_F32_e64, op::V_PK_FMA_F32];
const CONVERSIONS: &[Opcode] = &[op::V_CVT_F16_F32_e32, op::V_CVT_I32_F32_e32];
const PACKS: &[Opcode] = &[op::V_PACK_B32_F16_e64, op::V_PERM_B32_e64];
const ADDS: &[Opcode] = &[op::V_ADD_F32_e32];

/// An exponential with this many successors is not counted as one of the pipeline.
const MANY_SUCCESSORS: usize = 7;
/// The exponentials of a round, in both shapes.
const ROUND: usize = 4;
/// The products of a round, and the exponentials in all.
const SMALL_KERNEL: (usize, usize) = (2, 32);
const LARGE_KERNEL: (usize, usize) = (4, 64);
/// The large kernel has two LDS reads after every so many products.
const PRODUCTS_PER_READ: usize = 4;

/// What `analyzeDAG` finds.
pub struct Shape {
    /// Those that lead to a product.
    exponentials: usize,
    /// Those that follow an exponential. As in LLVM, one counts again for each exponential whose first it is.
    fed_products: usize,
    adds: usize,
    /// The products that one exponential enables, and the exponentials that one product needs.
    enablement: usize,
    requirement: usize,
    /// The first product of each chain of accumulations.
    seeds: Vec<usize>,
    products: Vec<usize>,
    has_conversions: bool,
    /// Something comes between an exponential and its conversion.
    is_conversion_indirect: bool,
    first_exponential: usize,
    first_read: Option<usize>,
}

fn among(opcodes: &[Opcode]) -> impl Fn(&Inst) -> bool {
    |inst| opcodes.contains(&inst.opcode)
}

impl Shape {
    /// `None` if no exponential leads through a pack to a product.
    pub fn of(dag: &mut ScheduleDag) -> Option<Self> {
        let [packs, conversions, adds] = [PACKS, CONVERSIONS, ADDS].map(|opcodes| dag.nodes_where(&among(opcodes)));
        let products = dag.nodes_where(&is_mfma_or_wmma);
        let mut exps = dag.nodes_where(&|inst| inst.has(Prop::TRANS));
        let first_exponential = *exps.first()?;
        exps.retain(|&exp| dag.succs(exp).len() < MANY_SUCCESSORS);

        let first_fed = |&exp: &usize| Some((exp, *products.iter().find(|&&product| dag.reaches(exp, product))?));
        let feeds: Vec<_> = exps.iter().filter_map(first_fed).collect();
        // One exponential and its first product stand for all.
        let &(exp, product) = feeds.first()?;
        let mut fed: Vec<_> = feeds.iter().map(|&(_, product)| product).collect();
        for &product in &products {
            if !fed.contains(&product) && exps.iter().any(|&exp| dag.reaches(exp, product)) {
                fed.push(product);
            }
        }
        let mut seeds = Vec::new();
        for &product in &fed {
            if !seeds.contains(&product) && dag.neighbours_where(product, Side::Bottom, &is_mfma_or_wmma).is_empty() {
                seeds.push(product);
            }
        }

        let first_read = dag.neighbours_where(*seeds.first()?, Side::Bottom, &is_lds_read).pop();
        let inputs = dag.neighbours_where(product, Side::Bottom, &among(PACKS));
        let pack = *inputs.first()?;
        let products_per_pack = dag.neighbours_where(pack, Side::Top, &is_mfma_or_wmma).len();
        let conversion = conversions.into_iter().find(|&conversion| dag.reaches(exp, conversion));
        Some(Self {
            exponentials: feeds.len(),
            fed_products: fed.len(),
            adds: adds.len(),
            enablement: products_per_pack * packs.iter().filter(|&&pack| dag.reaches(exp, pack)).count(),
            requirement: inputs.len() * exps.iter().filter(|&&exp| dag.reaches(exp, pack)).count(),
            seeds,
            products,
            has_conversions: conversion.is_some_and(|from| fed.iter().any(|&product| dag.reaches(from, product))),
            is_conversion_indirect: dag.neighbours_where(exp, Side::Top, &among(CONVERSIONS)).is_empty(),
            first_exponential,
            first_read,
        })
    }

    pub fn plan(&self, plan: &mut Plan) {
        if self.requirement == ROUND && [SMALL_KERNEL, LARGE_KERNEL].contains(&(self.enablement, self.exponentials)) {
            self.plan_start(plan);
            self.plan_interleaving(plan);
            plan.add(Mask::MFMA, 2 * self.enablement, vec![Rule::From(self.first_exponential + 1)]);
        }
    }

    fn is_small(&self) -> bool {
        (self.enablement, self.exponentials) == SMALL_KERNEL
    }

    /// Two rounds of exponentials and three of FMAs come before any product.
    fn plan_start(&self, plan: &mut Plan) {
        self.add_fmas(plan, ROUND, 0);
        self.add_fmas(plan, ROUND, 1);
        self.add_reads(plan);
        self.add_exponentials(plan, ROUND, 0);
        for step in 0..ROUND {
            self.add_conversion(plan, 1 + 3 * step);
            self.add_fmas(plan, 1, 2);
            self.add_exponentials(plan, 1, 1);
        }
        plan.add(Mask::TRANS, 1, self.exponential_rules(true));
    }

    fn plan_interleaving(&self, plan: &mut Plan) {
        let per_product = ROUND / self.enablement;
        let products = self.fed_products.saturating_sub(2 * self.enablement);
        // A product's step starts with its own group, and in the small kernel with one of additions.
        let heading = 1 + usize::from(self.is_small());
        for step in 0..products.min((self.exponentials - 2 * ROUND) / per_product) {
            let round = 2 + step * per_product / ROUND;
            plan.add(Mask::MFMA, 1, vec![Rule::IsProduct(self.product(step))]);
            if self.is_small() {
                plan.add(Mask::VALU, (self.adds / self.fed_products).max(1), vec![Rule::Opcode(ADDS)]);
            }
            if step.is_multiple_of(PRODUCTS_PER_READ) {
                self.add_reads(plan);
            }
            for within in 0..per_product {
                // Back to the exponential of the round before: past the rest of that round, the headings and reads
                // since, and at first the shared exponential.
                let headings = heading * (step + 1).min(self.enablement);
                let reads = usize::from(!self.is_small() && self.first_read.is_some());
                let shared = usize::from(step * per_product + within < ROUND);
                self.add_conversion(plan, 3 * (ROUND - 1) + 1 + headings + reads + shared);
                self.add_fmas(plan, 1, round + 1);
                self.add_exponentials(plan, 1, round);
            }
        }
    }

    /// The chains take turns.
    fn product(&self, number: usize) -> ChainLink {
        ChainLink::new(self.seeds[number % self.seeds.len()], number / self.seeds.len())
    }

    fn enables_round(&self, round: usize) -> Rule {
        Rule::EnablesProduct(self.product(round * self.enablement))
    }

    fn exponential_rules(&self, is_shared: bool) -> Vec<Rule> {
        let users = Rule::HasManyUsers { wanted: is_shared, through_users: self.is_conversion_indirect };
        vec![Rule::Enables(self.products.clone()), users]
    }

    fn add_fmas(&self, plan: &mut Plan, size: usize, round: usize) {
        plan.add(Mask::VALU, size, vec![self.enables_round(round), Rule::Opcode(FMAS)]);
    }

    fn add_exponentials(&self, plan: &mut Plan, size: usize, round: usize) {
        let mut rules = self.exponential_rules(false);
        rules.insert(0, self.enables_round(round));
        plan.add(Mask::TRANS, size, rules);
    }

    /// `distance` is to the group of its exponential.
    fn add_conversion(&self, plan: &mut Plan, distance: usize) {
        if self.has_conversions {
            let kinship = if self.is_conversion_indirect { Kinship::Descendant } else { Kinship::User };
            plan.add(Mask::VALU, 1, vec![Rule::Opcode(CONVERSIONS), Rule::Follows(distance, kinship)]);
        }
    }

    fn add_reads(&self, plan: &mut Plan) {
        if let Some(first) = self.first_read
            && !self.is_small()
        {
            plan.add(Mask::DS_READ, 2, vec![Rule::From(first)]);
        }
    }
}
