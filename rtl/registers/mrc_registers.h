/* Generated from the TOML in rtl/registers by `make registers`. Do not edit. */

#ifndef MRC_REGISTERS_H
#define MRC_REGISTERS_H

/* What this NIC was built with. Read-only. */
#define MRC_REG_BEAT_BYTES 0x000 /* [15:0] Bytes in a beat. */
#define MRC_REG_PLANES 0x004 /* [15:0] Ports. */
#define MRC_REG_QPS 0x008 /* [15:0] QP slots. */
#define MRC_REG_WINDOW 0x00c /* [15:0] Widest PSN window, in packets. */
#define MRC_REG_PROFILES 0x010 /* [15:0] EV profiles. */
#define MRC_REG_EVS 0x014 /* [15:0] EVs in a profile. */
#define MRC_REG_SENDS 0x018 /* [15:0] Send queue depth. */
#define MRC_REG_RECEIVES 0x01c /* [15:0] Receive queue depth. */
#define MRC_REG_IMMEDIATES 0x020 /* [15:0] Immediates that a QP can stash. */
#define MRC_REG_REGIONS 0x024 /* [15:0] Memory regions. */
#define MRC_REG_READS 0x028 /* [15:0] Packets being fetched or staged. */
#define MRC_REG_STAGING_BYTES 0x02c /* [31:0] TX staging. */
#define MRC_REG_RX_BYTES 0x030 /* [31:0] RX buffer. */
#define MRC_REG_RECORDS 0x034 /* [31:0] Packet records that the QPs share. */

/* Read-only. */
#define MRC_REG_NOW 0x080 /* [31:0] Ticks of 128 ns since the NIC was enabled. */
#define MRC_REG_QP_LIMIT 0x084 /* [15:0] Slots that exist. */
#define MRC_REG_COMMAND_STATUS 0x088 /* [2:0] How the last command ended. */
#define MRC_REG_QP_STATE 0x08c /* [2:0] Set by QP_QUERY. */
#define MRC_REG_EV_STATE 0x090 /* [1:0] Set by EV_QUERY. */
#define MRC_REG_EV_SCORE 0x094 /* [5:0] Set by EV_QUERY. */

/* Reads as 0. */
#define MRC_REG_COMMAND 0x0c0 /* [31:0] Bits 7:0 are the operation; bits 31:16 the QP slot, profile or plane. */
#define MRC_COMMAND_OPERATION_SHIFT 0 /* What to do. */
#define MRC_COMMAND_OPERATION_MASK 0x000000ffu
#define MRC_COMMAND_INDEX_SHIFT 16 /* The QP slot, profile or plane. */
#define MRC_COMMAND_INDEX_MASK 0xffff0000u

/* For the whole NIC. Read-only once ENABLE is 1. */
#define MRC_REG_ENABLE 0x100 /* [0:0] Starts the NIC. Only a reset clears it. */
#define MRC_REG_CYCLES_PER_TICK 0x104 /* [11:0] Clock cycles in 128 ns; 0 means 4096. */
#define MRC_REG_PLANE_CREDITS 0x108 /* [7:0] Frames that each MAC can hold. */
#define MRC_REG_QPN_BASE 0x10c /* [23:0] QP number of slot 0. */
#define MRC_REG_MAC 0x110 /* [47:0] Source Ethernet address of a plane that has no PORT_MAC. */
#define MRC_REG_IPV4 0x118 /* [31:0] Own IPv4 address. */
#define MRC_REG_IPV6 0x11c /* [127:0] Own IPv6 address. */
#define MRC_REG_UDP_PORT 0x12c /* [15:0] UDP destination port: sent by default, and taken besides 4791 and 4971. */
#define MRC_REG_HOP_LIMIT 0x130 /* [7:0] Hop limit and TTL. */
#define MRC_REG_CONTROL_PKEY 0x134 /* [16:0] Default P_Key of SACKs, NACKs, probes and endpoint frames; with bit 16, each QP's own. */
#define MRC_CONTROL_PKEY_PKEY_SHIFT 0 /* The P_Key. */
#define MRC_CONTROL_PKEY_PKEY_MASK 0x0000ffffu
#define MRC_CONTROL_PKEY_PER_QP_SHIFT 16 /* Takes each QP's own instead. */
#define MRC_CONTROL_PKEY_PER_QP_MASK 0x00010000u
#define MRC_REG_ENTROPY_SWAP 0x138 /* [0:0] When 1, the UDP port is the lower half of an entropy word, unless a QP has its own order. */
#define MRC_REG_NACK_BEYOND_WINDOW 0x13c /* [0:0] Answers a PSN beyond the window with a NACK, not silence. */
#define MRC_REG_DSCP_NO_TRIM 0x140 /* [5:0] Data that may not be trimmed. */
#define MRC_REG_DSCP_TRIMMABLE 0x144 /* [5:0] Data that may be trimmed. */
#define MRC_REG_DSCP_RETX 0x148 /* [5:0] Retransmitted data that may be trimmed. */
#define MRC_REG_DSCP_TRIMMED 0x14c /* [5:0] Trimmed by a switch. */
#define MRC_REG_DSCP_TRIMMED_LASTHOP 0x150 /* [5:0] Trimmed by the last switch. */
#define MRC_REG_DSCP_CONTROL 0x154 /* [5:0] SACKs, NACKs and ACKs. */
#define MRC_REG_PORT_STATUS_PERIOD 0x158 /* [27:0] Ticks between port status updates while a port is down; 0 sends none. */
#define MRC_REG_PORTS_FROM_ZERO 0x15c /* [0:0] By default, plane 0 is bit 0 of a port mask, not bit 1. */
#define MRC_REG_ENDPOINT_SERVICE_TIME 0x160 /* [0:0] Endpoint responses report service time (EP-4). */
#define MRC_REG_PACKET_INTERVAL 0x164 /* [5:0] Least cycles between the fetches of two data packets. A peer of this make needs 9 for each. */

/* Operands of QP_INIT. */
#define MRC_REG_QP_PROFILE 0x200 /* [7:0] EV profile. */
#define MRC_REG_QP_SEED 0x204 /* [31:0] Seeds the order of EVs. */
#define MRC_REG_QP_SPRAY_MODE 0x208 /* [1:0] How feedback steers the EVs. */
#define MRC_REG_QP_MIN_ACTIVE 0x20c /* [8:0] No EV is assumed bad if that leaves fewer in use (EV-16). */
#define MRC_REG_QP_PROBE_PERIOD 0x210 /* [27:0] Ticks between rounds of probes on bad EVs and planes; best about two round trips. */
#define MRC_REG_QP_EV_EVENTS 0x214 /* [0:0] Reports EVs that go bad and come back. */
#define MRC_REG_QP_ACTIVE_ROWS 0x218 /* [5:0] EVs in use in each plane, the rest being spares; 0 uses all. */
#define MRC_REG_QP_SCOUT_PERIOD 0x21c /* [19:0] Ticks between reverse-path probes while only receiving; 0 sends none. */
#define MRC_REG_QP_DOMAIN 0x220 /* [15:0] Protection domain. The QP's peer and work requests reach only its regions. */

/* Operands of QP_RTR; QP_UPDATE reads some again. QP_RTS reads QP_PMTU, QP_PKEY, QP_DYNAMIC_MPR and QP_TIMESTAMPS too, so they must be the same for both. */
#define MRC_REG_QP_PEER_QPN 0x280 /* [23:0] The peer's QP number. */
#define MRC_REG_QP_PEER_MAC 0x284 /* [47:0] Destination Ethernet address on a plane that has no PORT_NEXT_HOP. */
#define MRC_REG_QP_PEER_IP 0x28c /* [127:0] The peer's address; IPv4 in the low 32 bits. */
#define MRC_REG_QP_ENVELOPE 0x29c /* [2:0] Headers before the BTH. */
#define MRC_REG_QP_USID_TEMPLATE 0x2a0 /* [127:0] Outer destination, before the EV's bits are ORed in. */
#define MRC_REG_QP_SEGMENT_TEMPLATE 0x2b0 /* [127:0] SRH segment, before the EV's bits are ORed in. */
#define MRC_REG_QP_PKEY 0x2c0 /* [15:0] Partition key. */
#define MRC_REG_QP_PMTU 0x2c4 /* [2:0] Payload of a full packet. */
#define MRC_REG_QP_TIMESTAMPS 0x2c8 /* [0:0] Data packets carry a TSETH. */
#define MRC_REG_QP_DYNAMIC_MPR 0x2cc /* [0:0] Dynamic MPR is on. */
#define MRC_REG_QP_PEER_TRIM_NACK 0x2d0 /* [0:0] The peer answers trims, so data is sent as trimmable. */
#define MRC_REG_QP_RQ_PSN 0x2d4 /* [23:0] First PSN expected. */
#define MRC_REG_QP_RQ_MSN 0x2d8 /* [23:0] AETH MSN once the first message is in. */
#define MRC_REG_QP_MPR_DEST 0x2dc /* [7:0] Receive window, in units of 128 packets. */
#define MRC_REG_QP_MAX_WIMM_DEST 0x2e0 /* [7:0] Immediates that may be stashed. */
#define MRC_REG_QP_SACK_THRESHOLD 0x2e4 /* [23:0] A SACK follows once more bytes than this have arrived. */
#define MRC_REG_QP_TRIM_NACK 0x2e8 /* [0:0] Answers trimmed packets with NACKs. */
#define MRC_REG_QP_SERVICE_TIME 0x2ec /* [0:0] Reports service time (CC-21). */
#define MRC_REG_QP_PENALTY 0x2f0 /* [6:0] Receiver penalty in every SACK (SACK-13). */
#define MRC_REG_QP_AUTO_PENALTY 0x2f4 /* [0:0] Raises the penalty as the RX buffer or the requests queue fills. */
#define MRC_REG_QP_RESTORE_CWND 0x2f8 /* [0:0] Tells the sender to restore its window when a penalty ends. */
#define MRC_REG_QP_BUSY 0x2fc /* [1:0] Turns new packets away with a NACK, for the sender to retry. */
#define MRC_REG_QP_UDP_PORT 0x300 /* [15:0] UDP destination port sent; 0 takes UDP_PORT. */
#define MRC_REG_QP_CONTROL_PKEY 0x304 /* [15:0] P_Key of SACKs, NACKs, probes and endpoint frames; 0 takes CONTROL_PKEY. */
#define MRC_REG_QP_ENTROPY_ORDER 0x308 /* [1:0] How SACKs and NACKs return an entropy. */
#define MRC_REG_QP_PORT_NUMBERING 0x30c /* [1:0] Where planes are in port masks, sent and received. */

/* Operands of QP_RTS. */
#define MRC_REG_QP_SQ_PSN 0x380 /* [23:0] First PSN sent. */
#define MRC_REG_QP_SQ_MSN 0x384 /* [15:0] First MSN sent. */
#define MRC_REG_QP_SQ_RQMSN 0x388 /* [15:0] First RQMSN sent. */
#define MRC_REG_QP_MPR 0x38c /* [7:0] The peer's window, in units of 128 packets. */
#define MRC_REG_QP_MAX_WIMM 0x390 /* [7:0] WriteIMMs that may be in flight. */
#define MRC_REG_QP_TIMEOUT 0x394 /* [4:0] The ACK timeout is 1.024 us times 2 to this power. */
#define MRC_REG_QP_LINEAR_RETRIES 0x398 /* [2:0] Retries that each wait one ACK timeout. */
#define MRC_REG_QP_EXPONENTIAL_RETRIES 0x39c /* [4:0] Retries after the linear ones, each waiting twice as long; 25 means for ever. */
#define MRC_REG_QP_FAST_LOSS_AGE 0x3a0 /* [23:0] Ticks after which an overtaken packet is declared lost; 0 turns that off. With all ones, the QP learns when a packet is lost. */
#define MRC_REG_QP_FAST_LOSS_GAP 0x3a4 /* [11:0] PSNs by which a packet must be overtaken to be declared lost, at a fixed age. */
#define MRC_REG_QP_CWND 0x3a8 /* [23:0] Congestion window in bytes; under NSCC, its first value. */
#define MRC_REG_QP_NSCC 0x3ac /* [0:0] NSCC moves the window. */
#define MRC_REG_QP_PEER_SACK_THRESHOLD 0x3b0 /* [23:0] The peer's SACK threshold; under a smaller window each packet asks for a SACK. */
#define MRC_REG_QP_PEER_SERVICE_TIME 0x3b4 /* [0:0] The peer reports service time. */

/* NSCC operands of QP_RTS. They reset to the values for 800 Gb/s and a round trip of 9.1 us, with trimming. */
#define MRC_REG_CC_BASE_RTT 0x400 /* [11:0] Unloaded round trip of the longest path, in ticks. */
#define MRC_REG_CC_TARGET 0x404 /* [11:0] Target queueing delay, in ticks. */
#define MRC_REG_CC_WINDOW_PER_TICK 0x408 /* [19:0] Greatest window for each tick of round trip: 1.5 times the bytes that the link carries in one. */
#define MRC_REG_CC_ALPHA 0x40c /* [23:0] Proportional increase, in 1/256 bytes a tick. */
#define MRC_REG_CC_FI 0x410 /* [19:0] Fair increase, in bytes. */
#define MRC_REG_CC_FI_SCALE 0x414 /* [15:0] Fast increase, in 1/4096. */
#define MRC_REG_CC_FAST_DELAY 0x418 /* [7:0] A delay below this many ticks counts as none. */
#define MRC_REG_CC_ETA 0x41c /* [15:0] Added each adjustment period, in bytes. */
#define MRC_REG_CC_GAMMA 0x420 /* [7:0] Strength of a decrease, in 1/256. */
#define MRC_REG_CC_MAX_MD_JUMP 0x424 /* [7:0] Least share of the window that a decrease leaves, in 1/256. */
#define MRC_REG_CC_AVERAGE_SHIFT 0x428 /* [2:0] A delay enters the average with weight 2 to the minus this. */
#define MRC_REG_CC_ADJUST_BYTES 0x42c /* [23:0] Bytes acknowledged between adjustments. */
#define MRC_REG_CC_ADJUST_PERIOD 0x430 /* [11:0] Ticks between adjustments, at most. */
#define MRC_REG_CC_QA_ENABLE 0x434 /* [0:0] Quick adapt is on. */
#define MRC_REG_CC_QA_GATE 0x438 /* [2:0] Quick adapt fires only if the bytes delivered are under the greatest window shifted right by this. */
#define MRC_REG_CC_QA_THRESHOLD 0x43c /* [14:0] A delay above this many ticks triggers quick adapt. */
#define MRC_REG_CC_MAX_WND 0x440 /* [23:0] Greatest window in bytes. One below QP_CWND counts as QP_CWND. */

/* Operands of the profile, EV and port commands. */
#define MRC_REG_PROFILE_EVS 0x480 /* [8:0] EVs in the profile. */
#define MRC_REG_EV_INDEX 0x484 /* [8:0] The EV's index. Its plane is this modulo PLANES. */
#define MRC_REG_EV_UDP_PORT 0x488 /* [15:0] UDP source port. */
#define MRC_REG_EV_FLOW_LABEL 0x48c /* [15:0] Low 16 bits of the flow label. */
#define MRC_REG_EV_USID 0x490 /* [127:0] Bits for the outer destination. */
#define MRC_REG_EV_SEGMENT 0x4a0 /* [127:0] Bits for the SRH segment. */
#define MRC_REG_FIELD_TARGET 0x4b0 /* [1:0] What PROFILE_FIELD writes. */
#define MRC_REG_FIELD_SOURCE 0x4b4 /* [1:0] How PROFILE_FIELD picks values. */
#define MRC_REG_FIELD_SHIFT 0x4b8 /* [6:0] The field's lowest bit. */
#define MRC_REG_FIELD_WIDTH 0x4bc /* [4:0] The field's width, from 1 to 16. */
#define MRC_REG_FIELD_MIN 0x4c0 /* [15:0] The field's minimum value. */
#define MRC_REG_FIELD_MAX 0x4c4 /* [15:0] The field's maximum value. */
#define MRC_REG_DENIED_PORTS 0x4c8 /* [7:0] Planes that PORT_DENY takes out of use. */
#define MRC_REG_ENDPOINT_ID 0x4cc /* [15:0] Id of the probe that EV_PROBE sends. */
#define MRC_REG_PORT_MAC 0x4d0 /* [47:0] The plane's own Ethernet address; 0 takes MAC. */
#define MRC_REG_PORT_NEXT_HOP 0x4d8 /* [47:0] The Ethernet address of the plane's switch; 0 takes QP_PEER_MAC. */

/* Operands of the region commands. */
#define MRC_REG_REGION_KEY 0x500 /* [31:0] Local and remote key. */
#define MRC_REG_REGION_BASE 0x504 /* [63:0] Address of the region's first byte. */
#define MRC_REG_REGION_LENGTH 0x50c /* [47:0] The region's length in bytes. */
#define MRC_REG_REGION_REMOTE_WRITE 0x514 /* [0:0] Peers may write to the region. */
#define MRC_REG_REGION_DOMAIN 0x518 /* [15:0] Protection domain of the QPs that may use the region. */

/* What the parser made of a frame. */
#define MRC_REG_RX_REQUEST 0x800 /* [31:0] Passed to the responder. */
#define MRC_REG_RX_FEEDBACK 0x804 /* [31:0] Passed to the requester. */
#define MRC_REG_RX_DISABLED 0x808 /* [31:0] The NIC was not enabled. */
#define MRC_REG_RX_BAD_FRAME 0x80c /* [31:0] The MAC flagged the frame. */
#define MRC_REG_RX_OVERSIZE 0x810 /* [31:0] Longer than 4608 bytes. */
#define MRC_REG_RX_NOT_MRC 0x814 /* [31:0] Another protocol, or a runt. */
#define MRC_REG_RX_NOT_OURS 0x818 /* [31:0] For another address or UDP port, or with SRv6 segments left. */
#define MRC_REG_RX_BAD_ICRC 0x81c /* [31:0] The iCRC is wrong or missing. */
#define MRC_REG_RX_MALFORMED 0x820 /* [31:0] The headers do not fit the opcode or the length. */
#define MRC_REG_RX_ENDPOINT 0x824 /* [31:0] An endpoint operation. */
#define MRC_REG_RX_UNKNOWN_QP 0x828 /* [31:0] For a QP that does not exist. */
#define MRC_REG_RX_OVERFLOW 0x82c /* [31:0] Dropped, as a queue was full. */
#define MRC_REG_RX_WRONG_SOURCE 0x830 /* [31:0] Not from the QP's peer, or from an address that cannot be answered. */
#define MRC_REG_RX_WRONG_OPCODE 0x834 /* [31:0] Another service's opcode, or a response to a Read or an Atomic. */
#define MRC_REG_RX_BAD_CHECKSUM 0x838 /* [31:0] The IPv4 header checksum is wrong. */
#define MRC_REG_RX_NOT_CONNECTED 0x83c /* [31:0] For a QP that has had no QP_RTR since its reset. */

/* What the responder made of a request. */
#define MRC_REG_REQUEST_IN_ORDER 0x880 /* [31:0] Received, with no hole below it. */
#define MRC_REG_REQUEST_OUT_OF_ORDER 0x884 /* [31:0] Received above a hole. */
#define MRC_REG_REQUEST_DUPLICATE 0x888 /* [31:0] Received before. */
#define MRC_REG_REQUEST_BEYOND_WINDOW 0x88c /* [31:0] Too far ahead. */
#define MRC_REG_REQUEST_TRIMMED 0x890 /* [31:0] Trimmed by a switch. */
#define MRC_REG_REQUEST_PROBE 0x894 /* [31:0] A reliability probe. */
#define MRC_REG_REQUEST_NOT_READY 0x898 /* [31:0] The QP was not receiving. */
#define MRC_REG_REQUEST_BAD_PKEY 0x89c /* [31:0] The P_Key does not match. */
#define MRC_REG_REQUEST_NO_BUFFER 0x8a0 /* [31:0] The RX buffer was full. */
#define MRC_REG_REQUEST_REFUSED 0x8a4 /* [31:0] Failed a length, key or bounds check. */
#define MRC_REG_REQUEST_BUSY 0x8a8 /* [31:0] Turned away by QP_BUSY. */

/* How the reorder buffer answered a request. */
#define MRC_REG_REPLY_QUIET 0x900 /* [31:0] With no SACK. */
#define MRC_REG_REPLY_SACK 0x904 /* [31:0] With a SACK. */
#define MRC_REG_REPLY_NAK 0x908 /* [31:0] With a NAK. */

/* Why the responder sent a NACK. */
#define MRC_REG_NACK_SENT_TRIMMED 0x980 /* [31:0] Trimmed by a switch. */
#define MRC_REG_NACK_SENT_TRIMMED_LASTHOP 0x984 /* [31:0] Trimmed by the last switch. */
#define MRC_REG_NACK_SENT_NO_PKT_BUFFER 0x988 /* [31:0] The RX buffer was full. */
#define MRC_REG_NACK_SENT_PSN_OOR_WINDOW 0x98c /* [31:0] Beyond the window. */
#define MRC_REG_NACK_SENT_NO_BITMAP 0x990 /* [31:0] QP_BUSY was NO_BITMAP. */
#define MRC_REG_NACK_SENT_NO_RESOURCE 0x994 /* [31:0] QP_BUSY was NO_RESOURCE. */

/* What the requester did. */
#define MRC_REG_REQUESTER_POSTED 0xa00 /* [31:0] Queued a work request. */
#define MRC_REG_REQUESTER_REFUSED 0xa04 /* [31:0] Refused a work request. */
#define MRC_REG_REQUESTER_NEW 0xa08 /* [31:0] Issued a packet for the first time. */
#define MRC_REG_REQUESTER_RESEND 0xa0c /* [31:0] Issued a packet again. */
#define MRC_REG_REQUESTER_NUDGE 0xa10 /* [31:0] ACK retry: resent a packet to replace a lost ACK. */
#define MRC_REG_REQUESTER_SENT 0xa14 /* [31:0] Learnt that a packet had left. */
#define MRC_REG_REQUESTER_PUT_BACK 0xa18 /* [31:0] Took back a packet that had no usable EV. */
#define MRC_REG_REQUESTER_SACK 0xa1c /* [31:0] Took a SACK. */
#define MRC_REG_REQUESTER_ACK 0xa20 /* [31:0] Took an ACK. */
#define MRC_REG_REQUESTER_NAK 0xa24 /* [31:0] Took a NAK. */
#define MRC_REG_REQUESTER_IGNORED 0xa28 /* [31:0] Ignored feedback. */
#define MRC_REG_REQUESTER_TIMEOUT 0xa2c /* [31:0] Timed a packet out. */
#define MRC_REG_REQUESTER_FAST_LOSS 0xa30 /* [31:0] Declared an overtaken packet lost. */
#define MRC_REG_REQUESTER_GAVE_UP 0xa34 /* [31:0] Timed out with no retry left. */
#define MRC_REG_REQUESTER_FAILED 0xa38 /* [31:0] Met a local error. */
#define MRC_REG_REQUESTER_COMPLETED 0xa3c /* [31:0] Retired a work request. */

/* What the requester made of a NACK. */
#define MRC_REG_NACK_TRIMMED 0xa80 /* [31:0] Resends a trimmed packet. */
#define MRC_REG_NACK_TRIMMED_LASTHOP 0xa84 /* [31:0] Resends a packet trimmed by the last switch. */
#define MRC_REG_NACK_RETRY 0xa88 /* [31:0] Resends for another reason. */
#define MRC_REG_NACK_STALE 0xa8c /* [31:0] The NACK concerns no packet in flight. */
#define MRC_REG_NACK_RESERVED 0xa90 /* [31:0] The NACK's reason is unknown. */
#define MRC_REG_NACK_FATAL 0xa94 /* [31:0] The NACK fails the QP. */
#define MRC_REG_NACK_GAVE_UP 0xa98 /* [31:0] No retry was left. */

/* What the sprayer did. */
#define MRC_REG_SPRAY_DATA 0xb00 /* [31:0] Sent a data packet. */
#define MRC_REG_SPRAY_CONTROL 0xb04 /* [31:0] Sent a SACK, NACK, ACK or endpoint frame. */
#define MRC_REG_SPRAY_PROBE 0xb08 /* [31:0] Sent a probe. */
#define MRC_REG_SPRAY_SKIPPED 0xb0c /* [31:0] Passed over an EV. */
#define MRC_REG_SPRAY_PUT_BACK 0xb10 /* [31:0] Found no usable EV for a data packet. */
#define MRC_REG_SPRAY_DROPPED 0xb14 /* [31:0] Dropped a frame that could no longer be sent. */
#define MRC_REG_SPRAY_SCOUT 0xb18 /* [31:0] Sent a reverse-path probe. */

/* What the path scorer did. */
#define MRC_REG_SCORE_CLEAN 0xb80 /* [31:0] Took an unmarked SACK. */
#define MRC_REG_SCORE_MARKED 0xb84 /* [31:0] Took an ECN mark. */
#define MRC_REG_SCORE_TRIMMED 0xb88 /* [31:0] Took a trim. */
#define MRC_REG_SCORE_DEMOTED 0xb8c /* [31:0] Set an EV to ASSUMED_BAD. */
#define MRC_REG_SCORE_SPARED 0xb90 /* [31:0] Kept a suspect EV, to keep QP_MIN_ACTIVE in use. */
#define MRC_REG_SCORE_RESTORED 0xb94 /* [31:0] Brought an EV back. */
#define MRC_REG_SCORE_SCOUTED 0xb98 /* [31:0] Found a reverse path. */
#define MRC_REG_SCORE_BLAMED 0xb9c /* [31:0] Held a loss against a plane whose EVs are all bad. */

/* What NSCC did with a sample. */
#define MRC_REG_CC_HOLD 0xc00 /* [31:0] Neither increased nor decreased. */
#define MRC_REG_CC_PROPORTIONAL_INCREASE 0xc04 /* [31:0] Increased, as delay was below the target. */
#define MRC_REG_CC_FAST_INCREASE 0xc08 /* [31:0] Increased at once, as there was no delay. */
#define MRC_REG_CC_FAIR_INCREASE 0xc0c /* [31:0] Increased a little, as there was delay but no mark. */
#define MRC_REG_CC_DECREASE 0xc10 /* [31:0] Decreased, as there was delay and a mark. */
#define MRC_REG_CC_QUICK_ADAPT 0xc14 /* [31:0] Left the sample to quick adapt. */
#define MRC_REG_CC_TRIM 0xc18 /* [31:0] Cut the window by a trimmed packet. */
#define MRC_REG_CC_NACK 0xc1c /* [31:0] Took a NACK that was not for a trim. */
#define MRC_REG_CC_LOSS 0xc20 /* [31:0] Cut the window by a lost packet. */

/* What the endpoint block did. */
#define MRC_REG_ENDPOINT_PROBED 0xc80 /* [31:0] Began an EV probe. */
#define MRC_REG_ENDPOINT_ANNOUNCED 0xc84 /* [31:0] Began a port status update. */
#define MRC_REG_ENDPOINT_ANSWERED 0xc88 /* [31:0] Answered a request by the route of a QP. */
#define MRC_REG_ENDPOINT_ANSWERED_DIRECTLY 0xc8c /* [31:0] Answered a request from a node with no QP here. */
#define MRC_REG_ENDPOINT_UNANSWERED 0xc90 /* [31:0] Could not answer, as the arrival plane was down. */
#define MRC_REG_ENDPOINT_RESPONSE 0xc94 /* [31:0] Took a response. */

/* What a command does. */
enum mrc_operation {
  MRC_OPERATION_QP_RESET = 1, /* Clears a slot, or makes the next one. Work still queued gets no completion. */
  MRC_OPERATION_QP_INIT = 2, /* RESET to INIT. */
  MRC_OPERATION_QP_RTR = 3, /* INIT to RTR. */
  MRC_OPERATION_QP_RTS = 4, /* RTR to RTS. */
  MRC_OPERATION_QP_ERROR = 5, /* Stops the QP and flushes its work. */
  MRC_OPERATION_QP_UPDATE = 6, /* Takes QP_MPR_DEST, QP_PENALTY, QP_RESTORE_CWND and QP_BUSY again. */
  MRC_OPERATION_QP_QUERY = 7, /* Reads the state into QP_STATE. */
  MRC_OPERATION_PROFILE_SET = 16, /* Sizes a profile, with no EV denied. */
  MRC_OPERATION_EV_SET = 17, /* Writes an EV of a profile. */
  MRC_OPERATION_EV_DENY = 18, /* Takes an EV of a profile out of use. */
  MRC_OPERATION_EV_ALLOW = 19, /* Undoes EV_DENY. */
  MRC_OPERATION_EV_QUERY = 20, /* Reads an EV of a QP into EV_STATE and EV_SCORE. */
  MRC_OPERATION_PROFILE_FILL = 21, /* Gives every EV of a profile the values of the EV_SET operands. */
  MRC_OPERATION_PROFILE_AUTO = 22, /* As PROFILE_FILL, with UDP ports and flow labels that the NIC picks. */
  MRC_OPERATION_PROFILE_FIELD = 23, /* Generates one field of every EV of a profile. */
  MRC_OPERATION_PORT_DENY = 24, /* Takes the planes of DENIED_PORTS out of use, and the others back. */
  MRC_OPERATION_EV_PROBE = 25, /* Sends an EV probe to the peer of a QP, on EV_INDEX. */
  MRC_OPERATION_PORT_SET = 26, /* Gives a plane its Ethernet addresses, at any time (MRC 11.5). */
  MRC_OPERATION_REGION_SET = 32, /* Registers a region, or replaces the one that has its key. */
  MRC_OPERATION_REGION_CLEAR = 33, /* Removes the region that has REGION_KEY, if there is one. */
};

/* How a command ended. */
enum mrc_command_status {
  MRC_COMMAND_STATUS_OK = 0, /* The command was carried out. */
  MRC_COMMAND_STATUS_DISABLED = 1, /* ENABLE is 0. */
  MRC_COMMAND_STATUS_BAD_COMMAND = 2, /* The operation is unknown. */
  MRC_COMMAND_STATUS_BAD_INDEX = 3, /* There is no such slot, profile or plane. */
  MRC_COMMAND_STATUS_BAD_STATE = 4, /* The QP is in the wrong state. */
  MRC_COMMAND_STATUS_BAD_OPERAND = 5, /* An operand is out of range. */
  MRC_COMMAND_STATUS_KEY_COLLISION = 6, /* Another region's key equals REGION_KEY modulo REGIONS. */
};

/* The state of a QP, numbered as in verbs. */
enum mrc_qp_state {
  MRC_QP_STATE_RESET = 0, /* Cleared. */
  MRC_QP_STATE_INIT = 1, /* Takes receives. */
  MRC_QP_STATE_RTR = 2, /* Takes receives, and requests from its peer. */
  MRC_QP_STATE_RTS = 3, /* Sends and receives. */
  MRC_QP_STATE_ERROR = 6, /* Stopped; work is flushed. */
};

/* The state of an EV (EV-11). */
enum mrc_ev_state {
  MRC_EV_STATE_GOOD = 0, /* In use. */
  MRC_EV_STATE_SKIP = 1, /* Passed over on its next turn, or while its plane is quarantined. */
  MRC_EV_STATE_ASSUMED_BAD = 2, /* Out of use until a probe is answered. */
  MRC_EV_STATE_DENIED = 3, /* Taken out of use by software. */
};

/* How feedback steers the EVs. */
enum mrc_spray_mode {
  MRC_SPRAY_MODE_SCORE = 0, /* An EV is skipped in proportion to its score. */
  MRC_SPRAY_MODE_SKIP_ONCE = 1, /* A mark or trim costs one turn. */
  MRC_SPRAY_MODE_BLIND = 2, /* Feedback is ignored. */
};

/* The headers before the BTH. */
enum mrc_envelope {
  MRC_ENVELOPE_IPV4 = 0, /* IPv4 and UDP. */
  MRC_ENVELOPE_IPV6 = 1, /* IPv6 and UDP. */
  MRC_ENVELOPE_SRV6 = 2, /* An outer IPv6 header, then IPv6 and UDP. */
  MRC_ENVELOPE_SRV6_SRH = 3, /* SRV6, with an SRH that extends the path. */
  MRC_ENVELOPE_SRV6_SRH_COPY = 4, /* SRV6, with an SRH that keeps a copy of the path. */
};

/* The payload of a full packet, numbered as in verbs. */
enum mrc_pmtu {
  MRC_PMTU_BYTES_256 = 1, /* 256 bytes. */
  MRC_PMTU_BYTES_512 = 2, /* 512 bytes. */
  MRC_PMTU_BYTES_1024 = 3, /* 1024 bytes. */
  MRC_PMTU_BYTES_2048 = 4, /* 2048 bytes. */
  MRC_PMTU_BYTES_4096 = 5, /* 4096 bytes. */
};

/* Whether a responder turns new packets away. */
enum mrc_busy {
  MRC_BUSY_NO = 0, /* New packets are accepted. */
  MRC_BUSY_NO_BITMAP = 1, /* New packets get a NO_BITMAP NACK. */
  MRC_BUSY_NO_RESOURCE = 2, /* New packets get a NO_RESOURCE NACK. */
};

/* Which half of a QP's entropy words is the UDP port. */
enum mrc_qp_entropy_order {
  MRC_QP_ENTROPY_ORDER_AS_NIC = 0, /* As ENTROPY_SWAP says. */
  MRC_QP_ENTROPY_ORDER_PORT_HIGH = 1, /* The upper half. */
  MRC_QP_ENTROPY_ORDER_PORT_LOW = 2, /* The lower half. */
};

/* Which bit of a QP's port masks is plane 0. */
enum mrc_qp_port_numbering {
  MRC_QP_PORT_NUMBERING_AS_NIC = 0, /* As PORTS_FROM_ZERO says. */
  MRC_QP_PORT_NUMBERING_FROM_ONE = 1, /* Bit 1. */
  MRC_QP_PORT_NUMBERING_FROM_ZERO = 2, /* Bit 0. */
};

/* The part of an EV that holds a generated field. */
enum mrc_field_target {
  MRC_FIELD_TARGET_ENTROPY = 0, /* The UDP port above the flow label, 32 bits. */
  MRC_FIELD_TARGET_USID = 1, /* The bits for the outer destination. */
  MRC_FIELD_TARGET_SEGMENT = 2, /* The bits for the SRH segment. */
};

/* How the values of a generated field are picked. */
enum mrc_field_source {
  MRC_FIELD_SOURCE_RANDOM = 0, /* At random. */
  MRC_FIELD_SOURCE_ROW = 1, /* In turn, within each plane. */
  MRC_FIELD_SOURCE_PLANE = 2, /* By plane. */
};

/* The kind of a work request, and of its completion. */
enum mrc_work_opcode {
  MRC_WORK_OPCODE_WRITE = 0, /* RDMA Write. */
  MRC_WORK_OPCODE_WRITE_IMM = 1, /* RDMA Write with an immediate. */
  MRC_WORK_OPCODE_RECEIVE = 2, /* A receive, for a WriteIMM to use up. */
};

/* Whether a work request was taken. */
enum mrc_post_status {
  MRC_POST_STATUS_ACCEPTED = 0, /* The request is queued. */
  MRC_POST_STATUS_FULL = 1, /* The work queue is full. */
  MRC_POST_STATUS_BAD_STATE = 2, /* The QP does not take such work in its present state. */
  MRC_POST_STATUS_BAD_QP = 3, /* There is no such QP. */
  MRC_POST_STATUS_BAD_OPCODE = 4, /* The opcode is unknown. */
};

/* How a work request ended, numbered as in verbs. */
enum mrc_completion_status {
  MRC_COMPLETION_STATUS_SUCCESS = 0, /* The request was carried out. */
  MRC_COMPLETION_STATUS_LOC_LEN_ERR = 1, /* The message is longer than 1 GiB. */
  MRC_COMPLETION_STATUS_LOC_QP_OP_ERR = 2, /* A WriteIMM on a QP that allows none. */
  MRC_COMPLETION_STATUS_LOC_PROT_ERR = 4, /* A bad local key, domain or range, or a failed memory read. */
  MRC_COMPLETION_STATUS_WR_FLUSH_ERR = 5, /* The QP was in ERROR. */
  MRC_COMPLETION_STATUS_REM_INV_REQ_ERR = 9, /* The peer found the request invalid. */
  MRC_COMPLETION_STATUS_REM_ACCESS_ERR = 10, /* The peer refused the key, its domain or the range. */
  MRC_COMPLETION_STATUS_REM_OP_ERR = 11, /* The peer could not carry out the request. */
  MRC_COMPLETION_STATUS_RETRY_EXC_ERR = 12, /* The retries were exhausted. */
};

/* An asynchronous event. QP events are numbered as in verbs. */
enum mrc_event_kind {
  MRC_EVENT_KIND_QP_FATAL = 1, /* The QP failed, for a cause other than QP_REQ_ERR or QP_ACCESS_ERR. */
  MRC_EVENT_KIND_QP_REQ_ERR = 2, /* The peer sent an invalid request. */
  MRC_EVENT_KIND_QP_ACCESS_ERR = 3, /* The peer violated a key, a permission or a bound. */
  MRC_EVENT_KIND_EV_BAD = 32, /* An EV is assumed bad. */
  MRC_EVENT_KIND_EV_GOOD = 33, /* A bad EV is back in use. */
  MRC_EVENT_KIND_PEER_PORTS = 34, /* A peer announced its ports; data is the mask. */
  MRC_EVENT_KIND_ENDPOINT_RESPONSE = 35, /* An EV probe was answered; ev is the arrival plane, and data the id above the round trip in ticks. */
  MRC_EVENT_KIND_PEER_MPR_ZERO = 36, /* Under Dynamic MPR, a SACK had an mpr of 0. The QP keeps its window, and says so once. */
};

#endif
