//! Sparse host memory and its noise.

use mrc_host::Memory;

fn read(memory: &Memory, address: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    memory.read(address, &mut bytes);
    bytes
}

#[test]
fn noise_is_the_same_however_it_is_read() {
    let memory = Memory::new(1);
    let whole = read(&memory, 4000, 200);
    for start in 0..120 {
        for length in 0..40 {
            let part = read(&memory, 4000 + start as u64, length);
            assert_eq!(part, whole[start..start + length]);
        }
    }
    assert_ne!(whole, read(&Memory::new(2), 4000, 200));
    assert_ne!(whole, read(&memory, 4000 + (1 << 63), 200));
}

#[test]
fn a_write_changes_its_own_bytes_alone() {
    for address in [4090, u64::MAX - 3] {
        let mut memory = Memory::new(1);
        let mut expected = read(&memory, address - 10, 30);
        expected[10..20].fill(7);
        memory.write(address, &[7; 10]);
        assert_eq!(read(&memory, address - 10, 30), expected);
    }
}
