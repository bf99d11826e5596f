"""A tiny integer program form and its builder. It knows no cards or boards."""

from kibitz.ir.bits import Bits, BitsTable, mask_of, members_of
from kibitz.ir.builder import Loop, begin, branch, building, call, count, dispatch, either, flag, function, here, jump, jump_if, land, leading_zeros, leave, loop, mark, maximum, minimum, otherwise, parameter, pick, pointer, popcount, return_, return_if, select, switch, total, trailing_zeros, var, when
from kibitz.ir.form import WORD, Block, Exit, Function, Instruction, Local, Num, frozen, reachable
from kibitz.ir.listing import listing
from kibitz.ir.memory import I16, I32, I64, U8, U16, Array, Element, Room, Table, clear, copy, is_set, offset, room, scratch, signed

__all__ = ['Bits', 'BitsTable', 'mask_of', 'members_of', 'Loop', 'begin', 'branch', 'building', 'call', 'count', 'dispatch', 'either', 'flag', 'function', 'here', 'jump', 'jump_if', 'land', 'leading_zeros', 'leave', 'loop', 'mark', 'maximum', 'minimum', 'otherwise', 'parameter', 'pick', 'pointer', 'popcount', 'return_', 'return_if', 'select', 'switch', 'total', 'trailing_zeros', 'var', 'when', 'WORD', 'Block', 'Exit', 'Function', 'Instruction', 'Local', 'Num', 'frozen', 'reachable', 'listing', 'I16', 'I32', 'I64', 'U8', 'U16', 'Array', 'Element', 'Room', 'Table', 'clear', 'copy', 'is_set', 'offset', 'room', 'scratch', 'signed']
