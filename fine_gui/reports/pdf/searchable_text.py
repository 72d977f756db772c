"""Makes the Chinese and Japanese text of Qt's PDFs match a search.

A font may draw a character and the radical that looks like it with one glyph. Qt then tells the
PDF's reader that the glyph is the radical, which nobody types.
"""

import re
import unicodedata

_GLYPH_MEANINGS = re.compile(rb"beginbfrange\n[<>\[\]0-9A-F \n]*endbfrange")
_RADICAL = re.compile(rb"<(2[EF][0-9A-F]{2})>")
_GLYPH_LIST = re.compile(rb"\[[^\]]*\]")
# Normalising a radical gives its character, but for these. Parts of characters are left out.
_CHARACTERS = {
    0x2EA0: "民", 0x2EC4: "西", 0x2EC5: "见", 0x2EC6: "角", 0x2EC9: "贝", 0x2ECB: "车",
    0x2ED1: "長", 0x2ED3: "长", 0x2ED4: "门", 0x2ED8: "青", 0x2ED9: "韦", 0x2EDA: "页",
    0x2EDB: "风", 0x2EDC: "飞", 0x2EDD: "食", 0x2EE2: "马", 0x2EE3: "骨", 0x2EE4: "鬼",
    0x2EE5: "鱼", 0x2EE6: "鸟", 0x2EE7: "卤", 0x2EE8: "麦", 0x2EE9: "黄", 0x2EEB: "斉",
    0x2EEC: "齐", 0x2EED: "歯", 0x2EEE: "齿", 0x2EEF: "竜", 0x2EF0: "龙", 0x2EF2: "亀",
    0x2F3E: "户",
}  # fmt: skip


def with_searchable_text(pdf: bytes) -> bytes:
    """Every byte keeps its place, so the file's index of its objects stays right."""

    def character(radical: re.Match[bytes]) -> bytes:
        code = int(radical[1], 16)
        meant = _CHARACTERS.get(code) or unicodedata.normalize("NFKC", chr(code))
        return b"<%04X>" % ord(meant)

    def mend_list(glyphs: re.Match[bytes]) -> bytes:
        return _RADICAL.sub(character, glyphs[0])

    return _GLYPH_MEANINGS.sub(lambda table: _GLYPH_LIST.sub(mend_list, table[0]), pdf)
