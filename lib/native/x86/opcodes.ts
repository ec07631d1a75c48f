/**
 * What follows each x86-64 opcode, laid out as the opcode maps of the Intel manual (volume 2,
 * appendix A): one row for each high nibble.
 *
 *   .  nothing            m  ModRM              M  ModRM, imm8        Z  ModRM, imm16/32
 *   b  imm8               w  imm16              z  imm16/32           v  imm16/32/64
 *   j  rel8               J  rel32              o  address            e  imm16, imm8
 *   g  ModRM, with an immediate for `test`      r  ModRM that always names registers
 *   p  prefix             x  escape to another map                    -  undefined
 */
const ONE_BYTE = `
  m m m m b z - - m m m m b z - x
  m m m m b z - - m m m m b z - -
  m m m m b z p - m m m m b z p -
  m m m m b z p - m m m m b z p -
  p p p p p p p p p p p p p p p p
  . . . . . . . . . . . . . . . .
  - - x m p p p p z Z b M . . . .
  j j j j j j j j j j j j j j j j
  M Z - M m m m m m m m m m m m x
  . . . . . . . . . . - . . . . .
  o o o o . . . . b z . . . . . .
  b b b b b b b b v v v v v v v v
  M M w . x x M Z e . w . . b - .
  m m m m - - - . m m m m m m m m
  j j j j b b b b J J - j . . . .
  p . p p . . g g . . . . . . m m`;

const AFTER_0F = `
  m m m m - . . . . . - . - m . M
  m m m m m m m m m m m m m m m m
  r r r r - - - - m m m m m m m m
  . . . . . . - . x - x - - - - -
  m m m m m m m m m m m m m m m m
  m m m m m m m m m m m m m m m m
  m m m m m m m m m m m m m m m m
  M M M M m m m . m m - - m m m m
  J J J J J J J J J J J J J J J J
  m m m m m m m m m m m m m m m m
  . . . m M m m m . . . m M m m m
  m m m m m m m m m m M m m m m m
  m m M m M M M m . . . . . . . .
  m m m m m m m m m m m m m m m m
  m m m m m m m m m m m m m m m m
  m m m m m m m m m m m m m m m m`;

export const Form = {
  undefined: 0,
  prefix: 1,
  escape: 2,
  bare: 3,
  imm8: 4,
  imm16: 5,
  immZ: 6,
  immV: 7,
  rel8: 8,
  rel32: 9,
  address: 10,
  enter: 11,
  registers: 12,
  modrm: 13,
  modrmImm8: 14,
  modrmImm16: 15,
  modrmImmZ: 16,
  modrmImm32: 17,
  test: 18,
} as const;

/** Each form's letter, at its number. Two forms arise only outside these maps. */
const LETTERS = "-px.bwzvjJoermM Z g";

function table(map: string): Uint8Array {
  return Uint8Array.from(map.trim().split(/\s+/), (letter) => LETTERS.indexOf(letter));
}

export const ONE_BYTE_FORMS = table(ONE_BYTE);
/**
 * In 32-bit mode there is no REX, and these opcodes remain. Far calls and jumps stay undefined: they may change the
 * mode.
 */
export const ONE_BYTE_FORMS_32 = ONE_BYTE_FORMS.slice().fill(Form.bare, 0x40, 0x50);
for (const opcode of [0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27, 0x2f, 0x37, 0x3f, 0x60, 0x61, 0xce])
  ONE_BYTE_FORMS_32[opcode] = Form.bare;
ONE_BYTE_FORMS_32.fill(Form.imm8, 0xd4, 0xd6)[0x82] = Form.modrmImm8;
export const AFTER_0F_FORMS = table(AFTER_0F);

/** The form of an opcode in a VEX or EVEX map. */
export function vectorForm(map: number, opcode: number, evex: boolean): number {
  if (map === 1) {
    if (opcode === 0x77 && !evex) return Form.bare;
    return (opcode & 0xfc) === 0x70 || (opcode >= 0xc2 && AFTER_0F_FORMS[opcode] === Form.modrmImm8)
      ? Form.modrmImm8
      : Form.modrm;
  }
  if (map === 3) return Form.modrmImm8;
  return map === 2 || (evex && (map === 5 || map === 6)) ? Form.modrm : Form.undefined;
}

/** The form of every opcode in one of AMD's XOP maps. */
export function xopForm(map: number): number {
  return map === 8 ? Form.modrmImm8 : map === 9 ? Form.modrm : map === 10 ? Form.modrmImm32 : Form.undefined;
}
