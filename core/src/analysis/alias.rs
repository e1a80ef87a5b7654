//! `AMDGPUAAResult` and `ScopedNoAliasAA`: what address spaces and metadata declare about an access. llc's whole
//! pipeline uses this to tell accesses apart; a pass that runs alone does not.

use crate::ir::{AddressSpace, MemOperand, Metadata};
use crate::llvm_ir::Facts;

/// The metadata that LLVM counts as alias information.
pub fn alias_metadata(access: &MemOperand) -> impl Iterator<Item = &(&'static str, Metadata)> {
    access.metadata.iter().filter(|(kind, _)| matches!(*kind, "tbaa" | "alias.scope" | "noalias" | "noalias.addrspace"))
}

/// Whether `!noalias.addrspace` rules an address space out. It lists half-open ranges, which may wrap round.
pub fn excludes_space(ir: &Facts, access: &MemOperand, space: AddressSpace) -> bool {
    let bound =
        |element: &Metadata| ir.node(element)?.rsplit(' ').next()?.parse::<i64>().ok().map(|bound| bound as u32);
    let bounds = access.attached("noalias.addrspace").map(|ranges| ir.elements(ranges)).unwrap_or_default();
    let mut ranges = bounds.chunks_exact(2).filter_map(|range| bound(&range[0]).zip(bound(&range[1])));
    ranges.any(|(first, end)| space.0.wrapping_sub(first) < end.wrapping_sub(first))
}

/// Whether two accesses are apart by their address spaces or their alias scopes.
pub fn are_declared_apart(ir: &Facts, a: &MemOperand, b: &MemOperand) -> bool {
    spaces_differ(a.address_space, b.address_space) || scopes_exclude(ir, a, b) || scopes_exclude(ir, b, a)
}

fn spaces_differ(a: AddressSpace, b: AddressSpace) -> bool {
    let is_own_memory = |space| matches!(space, AddressSpace::LOCAL | AddressSpace::PRIVATE | AddressSpace::REGION);
    let is_known = |space: AddressSpace| space.0 <= AddressSpace::BUFFER_STRIDED_POINTER.0;
    match (a, b) {
        _ if a == b || !is_known(a) || !is_known(b) => false,
        (AddressSpace::FLAT, other) | (other, AddressSpace::FLAT) => other == AddressSpace::REGION,
        _ => is_own_memory(a) || is_own_memory(b),
    }
}

/// Whether, in some domain, `other` is declared not to alias any of the scopes of `scoped`.
fn scopes_exclude(ir: &Facts, scoped: &MemOperand, other: &MemOperand) -> bool {
    let (Some(scopes), Some(excluded)) = (scoped.attached("alias.scope"), other.attached("noalias")) else {
        return false;
    };
    let (scopes, excluded) = (ir.elements(scopes), ir.elements(excluded));
    let domain = |scope: &Metadata| ir.elements(scope).into_iter().nth(1);
    let domains: Vec<_> = scopes.iter().map(domain).collect();
    let is_excluded =
        |chosen| scopes.iter().zip(&domains).all(|(it, domain)| domain != chosen || excluded.contains(it));
    domains.iter().filter(|domain| domain.is_some()).any(is_excluded)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"
        !0 = distinct !{!0}
        !1 = distinct !{!1, !0}
        !2 = distinct !{!2, !0}
        !3 = !{!1}
        !4 = !{!1, !2}
        !5 = !{i32 1, i32 3, i32 5, i32 6}
    "#;

    fn access(metadata: &[(&'static str, u32)]) -> MemOperand {
        let metadata = metadata.iter().map(|&(kind, node)| (kind, Metadata::Numbered(node))).collect();
        MemOperand { address_space: AddressSpace::LOCAL, metadata, ..MemOperand::default() }
    }

    #[test]
    fn every_scope_of_a_domain_must_be_excluded() {
        let ir = Facts::new(MODULE.into());
        let disjoint = |scopes, excluded| {
            let a = access(&[("alias.scope", scopes)]);
            are_declared_apart(&ir, &access(&[("noalias", excluded)]), &a)
        };
        assert_eq!([disjoint(3, 3), disjoint(3, 4), disjoint(4, 3)], [true, true, false]);
    }

    #[test]
    fn excluded_spaces_are_half_open_ranges() {
        let (ir, flat) = (Facts::new(MODULE.into()), access(&[("noalias.addrspace", 5)]));
        let excluded: Vec<u32> = (0..8).filter(|&space| excludes_space(&ir, &flat, AddressSpace(space))).collect();
        assert_eq!(excluded, [1, 2, 5]);
    }
}
