//! What the GPU's arithmetic instructions compute for one lane, by the ISA manuals.

/// `name` has no prefix or encoding, as in `LSHLREV_B32`. Returns the result, and the carry or the comparison.
pub fn compute(name: &str, sources: &[u64]) -> (u64, bool) {
    let (stem, kind) = name.rsplit_once('_').expect("a name ends with its type");
    let bits: u32 = kind[1..].parse().expect("a type ends with its size");
    let mask = u64::MAX >> (64 - bits);
    let [a, b, c] = [0, 1, 2].map(|index| sources.get(index).map_or(0, |value| value & mask));
    let signed = |value: u64| (value << (64 - bits)).cast_signed() >> (64 - bits);
    let order = if kind.starts_with('I') { signed(a).cmp(&signed(b)) } else { a.cmp(&b) };
    let [x, y, z] = [a, b, c].map(|value| f32::from_bits(value as u32));
    let (amount, float) = (|value: u64| value % u64::from(bits), |value: f32| u64::from(value.to_bits()));
    let value = match stem {
        "CMP_EQ" => return (0, order.is_eq()),
        "CMP_NE" => return (0, order.is_ne()),
        "CMP_LT" => return (0, order.is_lt()),
        "CMP_LE" => return (0, order.is_le()),
        "CMP_GT" => return (0, order.is_gt()),
        "CMP_GE" => return (0, order.is_ge()),
        "ADD_CO" | "ADDC" => return ((a + b + c) & mask, a + b + c > mask),
        "SUB_CO" | "SUBB" => return (a.wrapping_sub(b + c) & mask, b + c > a),
        "MOV" => a,
        "NOT" => !a,
        "AND" => a & b,
        "ANDN2" => a & !b,
        "OR" | "OR3" => a | b | c,
        "ORN2" => a | !b,
        "XOR" => a ^ b,
        "ADD" | "ADD3" => a + b + c,
        "SUB" => a.wrapping_sub(b),
        "MUL_LO" => a * b,
        "MUL_HI" => (a * b) >> 32,
        "MIN" => [b, a][usize::from(order.is_lt())],
        "MAX" => [a, b][usize::from(order.is_lt())],
        "LSHL" | "LSHL_OR" => a << amount(b) | c,
        "LSHR" => a >> amount(b),
        "ASHR" => (signed(a) >> amount(b)).cast_unsigned(),
        "LSHLREV" | "LSHRREV" | "ASHRREV" => return compute(&name.replace("REV", ""), &[b, a]),
        "CNDMASK" => [a, b][c as usize],
        "AND_OR" => a & b | c,
        "LSHL_ADD" => (a << amount(b)).wrapping_add(c),
        "ADD_LSHL" => ((a + b) & mask) << amount(c),
        "XAD" => (a ^ b) + c,
        "BFI" => a & b | !a & c,
        "BFE" if kind == "U32" => a >> amount(b) & ((1 << c) - 1),
        "BFE" => ((a >> amount(b) << (64 - c)).cast_signed() >> (64 - c)).cast_unsigned(),
        "PERM" => {
            let bytes = (a << 32 | b).to_le_bytes();
            u32::from_le_bytes((c as u32).to_le_bytes().map(|pick| bytes.get(usize::from(pick)).copied().unwrap_or(0)))
                .into()
        }
        "CVT_F32" => float(a as f32),
        "CVT_U32" => (x as u32).into(),
        "RCP" | "RCP_IFLAG" => float(x.recip()),
        "MUL" => float(x * y),
        "FMA" => float(x.mul_add(y, z)),
        "TRUNC" => float(x.trunc()),
        _ => panic!("no instruction `{name}`"),
    };
    (value & mask, false)
}
