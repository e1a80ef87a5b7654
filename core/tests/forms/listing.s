
gfx90a.o:	file format elf64-amdgpu

Disassembly of section .text:

0000000000000000 <resume>:
	v_mov_b32_e32 v1, 0                                        // 000000000000: 7E020280
	v_add_u32_e32 v2, v2, v1                                   // 000000000004: 68040302
	ds_read_b32 v1, v0                                         // 000000000008: D86C0000 01000000
	ds_read_b32 v3, v0 offset:4                                // 000000000010: D86C0004 03000000
	s_cbranch_scc1 65530                                       // 000000000018: BF85FFFA <resume+0x4>
	s_waitcnt lgkmcnt(1)                                       // 00000000001C: BF8CC17F
	v_add_u32_e32 v2, v1, v3                                   // 000000000020: 68040701
	s_endpgm                                                   // 000000000024: BF810000
