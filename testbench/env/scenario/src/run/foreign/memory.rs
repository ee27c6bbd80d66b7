//! Maps the plan's vast address space onto the design's two small regions.
//!
//! The design reads every payload from the *source*. Each message to it gets a *buffer* in the
//! *target*, which is free again once all its bytes have been read back and judged.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use mrc_host::Memory;
use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;
use mrc_verbs::Region;

use crate::plan::Plan;
use crate::plan::placement::Side;
use crate::plan::regions::{SOURCE, destination};
use crate::run::scoreboard::Post;

pub(super) struct DesignMemory {
    /// The source and the target, as they were granted.
    pub regions: [Region; 2],
    /// What the two should hold, but for writes that are not read back yet.
    pub contents: [Vec<u8>; 2],
    /// Writes to the design that wait for a buffer, oldest first.
    pub parked: VecDeque<Post>,
    /// By their offsets in the target.
    buffers: BTreeMap<u64, Buffer>,
    /// Where the latest buffer ends. Going round the region uses all its addresses.
    cursor: u64,
    /// The WriteIMMs that each sender has posted.
    immediates: HashMap<usize, u64>,
    /// Offsets that the design has written, each with the cycle, oldest first.
    unread: VecDeque<(Range<u64>, u64)>,
}

pub(super) struct Buffer {
    pub sender: Side,
    /// The write, with the plan's addresses.
    pub work: Work,
    /// How many WriteIMMs its sender had posted before it.
    pub immediates_before: u64,
    /// The bytes that are not read back yet.
    unjudged: u64,
}

impl DesignMemory {
    pub fn new(bytes: u64, noise: &Memory) -> Self {
        // The addresses and keys that vectors ask for.
        let region = |number: u32, remote_write| Region {
            address: u64::from(number) << 32,
            length: bytes as u32,
            key: number * 0x101,
            remote_write,
        };
        let contents = [SOURCE.base, destination(0)].map(|base| {
            let mut contents = vec![0; bytes as usize];
            noise.read(base, &mut contents);
            contents
        });
        Self {
            regions: [region(1, false), region(2, true)],
            contents,
            parked: VecDeque::new(),
            buffers: BTreeMap::new(),
            cursor: 0,
            immediates: HashMap::new(),
            unread: VecDeque::new(),
        }
    }

    /// Moves a write's payload into the source, and returns the write as the design gets it.
    pub fn read_from_source(&self, work: &mut Work, align: u64) -> Work {
        let [source, _] = self.regions;
        let offset = work.local_address % u64::from(source.length - work.length + 1);
        let offset = offset - offset % align;
        work.local_address = SOURCE.base + offset;
        Work {
            local_address: source.address + offset,
            lkey: source.key,
            ..*work
        }
    }

    /// The oldest parked write, aimed at a buffer, if there is room for it.
    pub fn unpark(&mut self, plan: &Plan) -> Option<(Side, Work)> {
        let Post { side, work, .. } = *self.parked.front()?;
        let flow = &plan.file.flow[plan.placement.connections[side.connection].flow];
        let (length, [_, target]) = (u64::from(work.length), self.regions);
        // The gap makes a byte too many, at either end, a stray write.
        let offset = self.find_room(length, 1 + work.remote_address % 61, flow.align.0)?;
        self.parked.pop_front();
        self.cursor = offset + length;
        let immediates = self.immediates.entry(side.connection).or_default();
        let buffer = Buffer {
            sender: side,
            work,
            immediates_before: *immediates,
            unjudged: length,
        };
        *immediates += u64::from(work.opcode == WorkOpcode::WriteImm as u8);
        self.buffers
            .extend((length > 0).then_some((offset, buffer)));
        let (remote_address, rkey) = (target.address + offset, target.key);
        Some((
            side,
            Work {
                remote_address,
                rkey,
                ..work
            },
        ))
    }

    fn find_room(&self, length: u64, gap: u64, align: u64) -> Option<u64> {
        let end_of = |(offset, buffer): (&u64, &Buffer)| offset + u64::from(buffer.work.length);
        let after = |from| std::iter::once(from).chain(self.buffers.range(from..).map(end_of));
        let mut starts =
            (after(self.cursor).chain(after(0))).map(|end| (end + gap).next_multiple_of(align));
        starts.find(|&start| {
            let before = self.buffers.range(..=start + length).next_back();
            start + length < self.regions[1].length.into()
                && before.is_none_or(|buffer| end_of(buffer) < start)
        })
    }

    /// The buffer that holds all of these offsets, after its own offset.
    fn buffer_at(&mut self, offsets: &Range<u64>) -> Option<(u64, &mut Buffer)> {
        let (&start, buffer) = self.buffers.range_mut(..=offsets.start).next_back()?;
        (offsets.end <= start + u64::from(buffer.work.length)).then_some((start, buffer))
    }

    /// Takes a write that the bench has seen.
    pub fn note_write(&mut self, address: u64, length: u64, cycle: u64) -> Result<(), String> {
        let start = address.wrapping_sub(self.regions[1].address);
        let offsets = start..start.saturating_add(length);
        if self.buffer_at(&offsets).is_none() {
            return Err(stray(address, length));
        }
        match self.unread.back_mut() {
            Some(last) if last.0.end == offsets.start => *last = (last.0.start..offsets.end, cycle),
            _ => self.unread.push_back((offsets, cycle)),
        }
        Ok(())
    }

    /// Takes these buffers as written in `cycle`, for a bench that sees no writes.
    pub fn presume_written(&mut self, cycle: u64, is_meant: impl Fn(&Buffer) -> bool) {
        let meant = self.buffers.iter().filter(|(_, buffer)| is_meant(buffer));
        let whole =
            |(&start, it): (&u64, &Buffer)| (start..start + u64::from(it.work.length), cycle);
        self.unread.extend(meant.map(whole));
    }

    pub fn lacks_bytes(&self, is_meant: impl Fn(&Buffer) -> bool) -> bool {
        self.buffers.values().any(is_meant)
    }

    /// The address and length of the oldest write that is not read back yet.
    pub fn next_read(&self) -> Option<(u64, usize)> {
        let (offsets, _) = self.unread.front()?;
        let length = (offsets.end - offsets.start) as usize;
        Some((self.regions[1].address + offsets.start, length))
    }

    /// Takes the bytes of [`Self::next_read`]. Returns the cycle of their write, and their address
    /// in the plan.
    pub fn take_read(&mut self, bytes: &[u8]) -> Result<(u64, u64), String> {
        let (address, length) = self.next_read().expect("a read was asked for");
        let (offsets, cycle) = self.unread.pop_front().expect("a read was asked for");
        self.contents[1][offsets.start as usize..][..length].copy_from_slice(bytes);
        let (start, buffer) =
            (self.buffer_at(&offsets)).ok_or_else(|| stray(address, length as u64))?;
        let planned = buffer.work.remote_address + offsets.start - start;
        buffer.unjudged = buffer.unjudged.saturating_sub(length as u64);
        if buffer.unjudged == 0 {
            self.buffers.remove(&start);
        }
        Ok((cycle, planned))
    }

    /// Checks a whole region, once the work is over.
    pub fn check_region(&self, index: usize, found: &[u8]) -> Result<(), String> {
        let expected = &self.contents[index];
        let Some(at) = expected.iter().zip(found).position(|(a, b)| a != b) else {
            return Ok(());
        };
        let address = self.regions[index].address + at as u64;
        Err(format!(
            "the byte at {address:#x} has changed from {:#04x} to {:#04x}, with no message for it",
            expected[at], found[at]
        ))
    }
}

fn stray(address: u64, length: u64) -> String {
    format!(
        "a stray write of {length} bytes at {address:#x}, where no message has bytes left to place"
    )
}
