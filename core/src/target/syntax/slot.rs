//! One operand or modifier of a form.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub takes: Takes,
    /// The position among the opcode's operands that it fills. `None` for a word that only selects the opcode, and for
    /// an implicit register. `fi`, which no pseudo has, follows the declared operands.
    pub operand: Option<u8>,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// A register or a constant of the [`Class`](super::Class) with this number.
    Value {
        class: u8,
        format: Format,
        wrappers: Wrappers,
    },
    Named(Named),
    /// `op_sel` and its kin, whose bits go to the modifiers of the sources.
    List {
        name: Named,
        elements: Elements,
    },
    /// `::`, the mnemonic after it, or a bracket round an image's addresses. [`Form::word`](super::Form::word) has it.
    Word(u8),
}

impl Slot {
    pub fn name(&self) -> Option<Named> {
        match self.takes {
            Takes::Named(name) | Takes::List { name, .. } => Some(name),
            Takes::Value { .. } | Takes::Word(_) => None,
        }
    }
}

/// How a constant is converted and printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    // The sources of the ALUs, where a constant is inline or else a literal.
    B32,
    F32,
    I64,
    F64,
    I16,
    F16,
    Bf16,
    PackedI16,
    PackedF16,
    PackedBf16,
    /// Packed, and an inline real stands for both halves.
    SplatF16,
    /// Packed, and no constant is inline.
    NoInlineF16,

    // The literal that an instruction always has.
    Literal16,
    Literal32,
    Literal64,

    // Fields of the encoding.
    /// Printed as `B32` is.
    Number,
    Hex16,
    Hex32,
    SignedHex,
    Label,
}

impl Format {
    pub fn is_source(self) -> bool {
        self < Self::Literal16
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Self::Literal16 | Self::Literal32 | Self::Literal64)
    }

    pub fn is_64_bit(self) -> bool {
        matches!(self, Self::I64 | Self::F64 | Self::Literal64)
    }
}

/// The modifiers that may be written round a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrappers {
    None,
    /// `neg` and `abs`.
    Float,
    /// `sext`.
    Integer,
}

/// What each element of a list such as `op_sel:[0,1,0]` stands for, padded with spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elements(pub(super) [u8; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Source(usize),
    Result,
    /// The instruction has no bit for it, and it is printed so.
    Fixed(bool),
}

impl Elements {
    pub fn iter(self) -> impl Iterator<Item = Element> + Clone {
        self.0.into_iter().filter_map(|letter| match letter {
            b'0'..=b'2' => Some(Element::Source((letter - b'0').into())),
            b'd' => Some(Element::Result),
            b'y' | b'n' => Some(Element::Fixed(letter == b'y')),
            _ => None,
        })
    }
}

/// The operands and modifiers that have a syntax of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    // Operands, which are known by their position.
    Counters,
    Dependencies,
    Delay,
    Hwreg,
    Message,
    IndexMode,
    ExitCode,
    Target,
    Parameter,
    Attribute,
    Channel,
    Format,
    Off,

    // Modifiers, which are known by their keyword.
    Offset,
    FlatOffset,
    ScalarOffset,
    Swizzle,
    Offset0,
    Offset1,
    Gds,
    Offen,
    Idxen,
    Addr64,
    Lds,
    Tfe,
    /// The cache policy.
    Policy,
    /// A policy that asks an atomic for the old value, and one that does not.
    ReturnPolicy,
    NoReturnPolicy,
    Dmask,
    Dim,
    Unorm,
    Da,
    /// On gfx9 this bit is `a16`.
    R128,
    A16,
    Lwe,
    D16,
    Done,
    RowEn,
    Compr,
    Vm,
    Clamp,
    Omod,
    OpSel,
    OpSelHi,
    NegLo,
    NegHi,
    ByteSel,
    ScaleSel,
    Bitop3,
    DppCtrl,
    Dpp8,
    RowMask,
    BankMask,
    BoundCtrl,
    Fi,
    DstSel,
    DstUnused,
    Src0Sel,
    Src1Sel,
    Cbsz,
    Abid,
    Blgp,
    IndexKey8,
    IndexKey16,
    IndexKey32,
    MatrixAFmt,
    MatrixBFmt,
    MatrixAScale,
    MatrixBScale,
    MatrixAScaleFmt,
    MatrixBScaleFmt,
    MatrixAReuse,
    MatrixBReuse,
    High,
    WaitExp,
    WaitVdst,
    WaitVaVdst,
    WaitVmVsrc,
}

impl Named {
    pub fn is_modifier(self) -> bool {
        self > Self::Off
    }

    /// The modifier whose keywords it shares.
    pub fn spelled_as(self) -> Self {
        match self {
            Self::FlatOffset | Self::ScalarOffset | Self::Swizzle => Self::Offset,
            Self::ReturnPolicy | Self::NoReturnPolicy => Self::Policy,
            Self::IndexKey16 | Self::IndexKey32 => Self::IndexKey8,
            other => other,
        }
    }
}
