//! Names a file that is no pcap or pcapng capture, and the command that makes one of it.

use crate::Cause;
use crate::compression::Compression;

/// How many of a file's first bytes tell its format.
pub(crate) const HEAD_LEN: u64 = 1024;

const EDITCAP: &str = "editcap -F pcapng IN OUT";
const TAR_MAGIC_AT: usize = 257;

/// Each format's magic number, its name, and the command.
const FORMATS: [(&[u8], &str, &str); 11] = [
    (b"\xFD7zXZ\0", "compressed with xz", "xz -dc IN > OUT"),
    (b"\x5D\0\0", "compressed with lzma", "xz -dc IN > OUT"),
    (b"BZh", "compressed with bzip2", "bzip2 -dc IN > OUT"),
    (b"\x1F\x9D", "a .Z file", "gzip -dc IN > OUT"),
    (b"PK\x03\x04", "a zip archive", "unzip IN"),
    (b"7z\xBC\xAF", "a 7-Zip archive", "7z x IN"),
    (b"snoop\0", "a snoop capture", EDITCAP),
    (b"GMBU", "a Network Monitor capture", EDITCAP),
    (b"XCP\0", "a Sniffer capture", EDITCAP),
    (b"\x7Fver", "a Peek capture", EDITCAP),
    (b"\x34\xCD\xB2\xA1", "a modified pcap", EDITCAP),
];

/// Why a file that starts with `head`, once decompressed, cannot be read.
pub(crate) fn cause(head: &[u8]) -> Cause {
    let known = FORMATS.iter().find(|(magic, ..)| head.starts_with(magic));
    let after_tar_name = head.get(TAR_MAGIC_AT..).unwrap_or_default();
    let (format, command) = match known {
        Some(&(_, format, command)) => (format, command),
        None if head.is_empty() => return Cause::Empty,
        None if after_tar_name.starts_with(b"ustar") => ("a tar archive", "tar -xf IN"),
        None if Compression::from_magic(head).is_some() => {
            ("compressed twice", "zstd -dc IN > OUT")
        }
        None => match hex_dump_command(head) {
            Some(command) => ("a hex dump", command),
            None => return Cause::NotACapture,
        },
    };
    Cause::OtherFormat { format, command }
}

/// The `text2pcap` command that suits the first line of hex in `head`, if there is one.
fn hex_dump_command(head: &[u8]) -> Option<&'static str> {
    /// The digits of an Ethernet header.
    const MIN_DIGITS: usize = 28;

    String::from_utf8_lossy(head).lines().find_map(|line| {
        let is_hex = |word: &&str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let line = line.trim_start_matches('\u{FEFF}').replace("0x", "");
        let words = line.split([' ', '\t', ':']).filter(|word| !word.is_empty());
        let lengths: Vec<_> = words.take_while(is_hex).map(str::len).collect();
        match lengths[..] {
            _ if lengths.iter().sum::<usize>() < MIN_DIGITS => None,
            // An offset, then bytes.
            [3..=8, 2, ..] => Some("text2pcap IN OUT"),
            // An offset, then pairs of bytes, as from `tcpdump -xx` and `xxd`.
            [3..=8, 4, ..] if line.contains(": ") => Some(
                r"sed -E '/^\s*\w+: /!d; s/^\s*(0x)?(\w+): +/\2:/; s/  .*//; s/([: ]\w\w)(\w\w)/\1 \2/g; s/:/ /' IN | text2pcap - OUT",
            ),
            // A frame on each line.
            _ => Some(r"sed 's/0x//g; s/[^0-9a-fA-F]//g; s/../ &/g; s/^/0000/' IN | text2pcap - OUT"),
        }
    })
}
