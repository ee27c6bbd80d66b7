//! Captures made byte by byte, so that the reader is not judged by the writer.

pub const ETHERNET: u32 = 1;
pub const MICROSECONDS: u32 = 0xA1B2_C3D4;
pub const NANOSECONDS: u32 = 0xA1B2_3C4D;

/// An Ethernet frame of `len` bytes that holds something like IPv6.
pub fn frame(len: usize) -> Vec<u8> {
    let header = [2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 0x86, 0xDD, 0x60];
    header.into_iter().chain(0..=255).take(len).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Little,
    Big,
}

pub const ORDERS: [Order; 2] = [Order::Little, Order::Big];

impl Order {
    pub fn number(self, len: usize, value: u64) -> Vec<u8> {
        match self {
            Self::Little => value.to_le_bytes()[..len].to_vec(),
            Self::Big => value.to_be_bytes()[8 - len..].to_vec(),
        }
    }

    pub fn words(self, words: &[u32]) -> Vec<u8> {
        let bytes = |&word: &u32| self.number(4, word.into());
        words.iter().flat_map(bytes).collect()
    }

    fn halves(self, first: u16, second: u16) -> Vec<u8> {
        [self.number(2, first.into()), self.number(2, second.into())].concat()
    }

    pub fn pcap_header(self, magic: u32, link: u32) -> Vec<u8> {
        let rest = self.words(&[0, 0, 0xFFFF, link]);
        [self.words(&[magic]), self.halves(2, 4), rest].concat()
    }

    /// `time` is seconds and a fraction. Only the first `snap` bytes are kept.
    pub fn pcap_record(self, time: [u32; 2], frame: &[u8], snap: usize) -> Vec<u8> {
        let kept = &frame[..snap.min(frame.len())];
        let lengths = self.words(&[kept.len() as u32, frame.len() as u32]);
        [&self.words(&time), &lengths, kept].concat()
    }

    pub fn block(self, kind: u32, body: &[u8]) -> Vec<u8> {
        let body = padded(body);
        let len = body.len() as u32 + 12;
        [self.words(&[kind, len]), body, self.words(&[len])].concat()
    }

    pub fn section(self) -> Vec<u8> {
        let body = [self.words(&[0x1A2B_3C4D]), self.halves(1, 0), vec![0xFF; 8]];
        self.block(0x0A0D_0D0A, &body.concat())
    }

    pub fn interface(self, link: u32, snap: u32, options: &[(u16, &[u8])]) -> Vec<u8> {
        let fixed = [self.halves(link as u16, 0), self.words(&[snap])].concat();
        self.block(1, &[fixed, self.options(options)].concat())
    }

    pub fn packet(self, id: u32, ticks: u64, frame: &[u8], options: &[(u16, &[u8])]) -> Vec<u8> {
        let len = frame.len() as u32;
        let fixed = self.words(&[id, (ticks >> 32) as u32, ticks as u32, len, len]);
        self.block(6, &[fixed, padded(frame), self.options(options)].concat())
    }

    /// With no end mark, which a writer may leave out.
    fn options(self, options: &[(u16, &[u8])]) -> Vec<u8> {
        let option = |&(code, value): &(u16, &[u8])| {
            [self.halves(code, value.len() as u16), padded(value)].concat()
        };
        options.iter().flat_map(option).collect()
    }
}

fn padded(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}
