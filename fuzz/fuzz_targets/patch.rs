#![no_main]

mirx_fuzz::target!(Patch);
