// One vector as `mrc vectors export` writes it: a type for each row, and the tables.
//
// docs/reference/export.md describes the files. In a row, `_` divides the members of its struct.
package mrc_export_pkg;

  localparam logic [63:0] Format = {"MRCV", 32'd1};

  // The rows of setup.memh.
  typedef enum int {
    FormatWord, BeatBytes,
    EvWords, RegionWords, MemoryWords, WorkWords, RxWords, StepWords, TestWords, DataWords,
    Planes, ResponseTimeNs, UdpPort, ControlPkey, PortInUpperHalf,
    DscpNoTrim, DscpTrimmable, DscpTrimmableRetx, DscpTrimmed, DscpTrimmedLasthop, DscpControl,
    TrimNack, OwnMac, OwnIpv4, OwnIpv6, OwnQpn, PeerMac, PeerIpv4, PeerIpv6, PeerQpn, PeerTrimNack,
    Envelope, Pkey, Pmtu, SqPsn, RqPsn, FirstMsn, FirstRqmsn,
    Timeout, LinearRetries, ExponentialRetries, Mpr, DynamicMpr, MaxWimm, MaxWimmDest, ServiceTime,
    MinActiveEvs, SackGenThreshold, FastLossAgeNs, Seed, Timestamps, Cwnd
  } setting_e;

  typedef enum logic [7:0] {
    Post = 1, Inject, Pause, Wait, Expect, ExpectNone, Inspect, InconclusiveOn
  } op_e;

  // Foreign is a frame that is not MRC, and matches nothing.
  typedef enum logic [7:0] {
    Foreign, Write, Ack, Nak, Sack, Nack, Probe, Frame, Completion, QpEvent, MemoryWrite,
    EndpointRequest, EndpointResponse
  } event_e;

  // A test of level Match picks an event out, and counts for no rule.
  typedef enum logic [3:0] {Match, Must, Should, Ours} level_e;

  typedef enum logic [7:0] {
    Eth, Outer, Srh, Segments, Ipv4, Ipv6, Udp, Bth, Meth, Tseth, Reth, ImmDt, Aeth, Seth, CcState,
    Neth, Peth, Erth, Eeth, Payload,
    Time = 8'h20, Plane, Entropy, Dscp, Ecn, IcrcOk, AckPsn, Ev, EvsUsed, Transmission, PayloadLen,
    Queue, WrId, Status, ByteLen, Immediate, EventKind, Address, Length, Placed, ChangedBytes
  } source_e;

  typedef enum logic [7:0] {
    InRange = 1, Present, Absent, Bytes, SameBytes, PostedPayload, TruthfulBitmap, Bitmap, Stored
  } demand_e;

  typedef enum logic [3:0] {NoArrival, Unsound, Sound} arrival_e;

  typedef enum logic [3:0] {PostWrite, PostWriteImm, PostReceive} work_e;

  typedef struct packed {
    logic [3:0]   denied;
    logic [7:0]   plane;
    logic [15:0]  udp_sport;
    logic [15:0]  flow_label;
    logic [127:0] outer_dst;   // 0 without SRv6.
    logic [127:0] segment;     // 0 without an SRH.
  } ev_t;

  typedef struct packed {
    logic [63:0] address;
    logic [31:0] length;
    logic [31:0] key;
    logic [3:0]  remote_write;
  } region_t;

  typedef struct packed {
    work_e       opcode;
    logic [63:0] wr_id;
    logic [63:0] local_address;
    logic [31:0] lkey;
    logic [31:0] length;
    logic [63:0] remote_address;
    logic [31:0] rkey;
    logic [31:0] immediate;
    logic [23:0] first_psn;
  } work_t;

  typedef struct packed {
    op_e         op;
    event_e      kind;
    level_e      level;    // The level of the check that the event comes, or does not.
    logic [3:0]  again;    // Repeats the previous step; skipped if that step's event did not come.
    int          label;    // A line of labels.txt, from 1.
    int          first;    // The step's first row of work, rx or tests.
    int          count;    // The number of those rows.
    int          capture;  // The number by which later rows name its event; 0 for none.
    int          from;     // The capture that the window counts from; 0 for the last stimulus.
    logic [63:0] ns;       // The length of the window.
    arrival_e    arrival;  // Whether an injected frame brings `psn` to the responder's bitmap.
    logic [23:0] psn;
  } step_t;

  typedef struct packed {
    level_e       level;
    logic [3:0]   or_next;  // The next row is another way to pass the same test.
    demand_e      demand;
    int           label;
    source_e      source;   // The value is `size` bytes at `offset` in this part, under `mask`.
    logic [7:0]   offset;
    logic [7:0]   size;
    logic [127:0] mask;
    int           base;     // A capture whose value of the same field is subtracted first.
    logic [127:0] low;
    logic [127:0] high;
  } test_t;

  logic [127:0] setting[int];
  ev_t evs[int];
  region_t regions[int];
  logic [7:0] first_memory[logic [63:0]];
  work_t works[int];
  step_t steps[int];
  test_t tests[int];
  logic [7:0] data[int];
  string labels[$];

  // Reads all but rx.memh, whose rows depend on the bus. Returns what is wrong, if anything.
  function automatic string load(string folder);
    string line;
    int file;
    file = $fopen({folder, "/labels.txt"}, "r");
    if (file == 0) return "there is no labels.txt, so this is not an exported vector";
    labels.push_back("");
    while ($fgets(line, file) > 0) labels.push_back(line.substr(0, line.len() - 2));
    $fclose(file);

    $readmemh({folder, "/setup.memh"}, setting);
    if (setting.num() == 0 || setting[FormatWord] != 128'(Format))
      return "setup.memh is not in export format 1";
    if (setting.num() <= Cwnd) return "setup.memh is cut short";
    $readmemh({folder, "/evs.memh"}, evs);
    $readmemh({folder, "/regions.memh"}, regions);
    $readmemh({folder, "/memory.memh"}, first_memory);
    $readmemh({folder, "/work.memh"}, works);
    $readmemh({folder, "/steps.memh"}, steps);
    $readmemh({folder, "/tests.memh"}, tests);
    $readmemh({folder, "/data.memh"}, data);
    return {
      word_count_error("evs", evs.num(), EvWords),
      word_count_error("regions", regions.num(), RegionWords),
      word_count_error("memory", first_memory.num(), MemoryWords),
      word_count_error("work", works.num(), WorkWords),
      word_count_error("steps", steps.num(), StepWords),
      word_count_error("tests", tests.num(), TestWords),
      word_count_error("data", data.num(), DataWords)
    };
  endfunction

  function automatic string word_count_error(string name, int found, setting_e count);
    if (128'(found) == setting[count]) return "";
    return $sformatf("%s.memh has %0d words, not %0d. ", name, found, setting[count]);
  endfunction

endpackage
