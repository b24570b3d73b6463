//! Lines and columns for byte offsets.

use ontide_model::Position;

/// Moves only forwards, so that the positions of all elements cost one pass over the text.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
    position: Position,
}

pub(super) const START: Position = Position { line: 1, column: 1 };

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), offset: 0, position: START }
    }

    pub fn advance_to(&mut self, offset: usize) -> Position {
        while self.offset < offset.min(self.bytes.len()) {
            let byte = self.bytes[self.offset];
            self.offset += 1;
            let starts_character = byte & 0xC0 != 0x80;
            if byte == b'\n' || (byte == b'\r' && self.bytes.get(self.offset) != Some(&b'\n')) {
                self.position = Position { line: self.position.line + 1, column: 1 };
            } else if starts_character {
                self.position.column += 1;
            }
        }
        self.position
    }
}
