//! The engine of mirx: it reads LLVM's AMDGPU Machine IR, runs passes as `llc` does, and says why.
//!
//! ```
//! use mirx_core::explore::LlcCommand;
//!
//! let mir = "
//! name: kernel
//! machineFunctionInfo:
//!   isEntryFunction: true
//! body: |
//!   bb.0:
//!     $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
//!     $vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec
//!     S_ENDPGM 0
//! ";
//! let audit = LlcCommand::parse(&["-mcpu=gfx900"])?.audit(mir);
//! assert_eq!((audit.findings[0].line, audit.findings[0].wait.as_deref()), (8, Some("vmcnt(0)")));
//!
//! let llc = LlcCommand::parse(&["-mcpu=gfx900", "-run-pass=si-insert-waitcnts"])?;
//! assert!(llc.run(mir).text.contains("S_WAITCNT 3952"));
//! # Ok::<(), mirx_core::explore::UsageError>(())
//! ```
//!
//! There is no IO, clock or browser here. [`explore`] is the whole public interface, and its
//! [`Explorer`](explore::Explorer) gives the reason for each edit.
//!
//! # Stability
//!
//! What is documented here follows semantic versioning. Records are `#[non_exhaustive]` and may gain fields and
//! variants: to make one, start from `default()` and set its fields.
//! A link that [`Permalink::encode`](explore::Permalink::encode) made opens in every later release.
//!
//! These may change in any release:
//!
//! - Items marked `#[doc(hidden)]`, which serve mirx's own page, terminal and tests.
//! - The wording of messages and explanations, and the numbers in a [`RowKey`](explore::RowKey).
//! - The form in which serde writes the records.
//! - Results, where they come closer to llc's or follow a newer [`LLVM_VERSION`](explore::LLVM_VERSION).

#![warn(missing_docs)]

// Each module uses only those above it; tests/engine/layers.rs holds them to that.
mod progress;

mod target;

mod ir;

mod llvm_ir;

mod syntax;

mod analysis;

mod hazards;

mod passes;

mod audit;

mod records;

mod timing;

mod diff;

mod explain;

mod pipeline;

mod lit;

mod upgrade;

mod findings;

mod review;

mod versions;

mod workspace;

mod views;

mod repro;

pub mod explore;
