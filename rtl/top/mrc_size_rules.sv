// Stops elaboration if mrc_nic is given a size that it cannot be built with.
module mrc_size_rules #(
    parameter int Preset = 0,             // 0 is asic800, 1 is fpga100.
    parameter int BeatBytes = 128,        // Width of every stream.
    parameter int Planes = 8,             // Network ports.
    parameter int Qps = 64,               // QP slots.
    parameter int Window = 1024,          // Widest PSN window, in packets.
    parameter int Profiles = 8,           // EV profiles.
    parameter int Evs = 256,              // EVs in a profile.
    parameter int Sends = 256,            // Send queue depth.
    parameter int Receives = 64,          // Receive queue depth.
    parameter int Immediates = 32,        // Immediates stashed per QP.
    parameter int Regions = 256,          // Entries in the table of memory regions.
    parameter int Reads = 128,            // Packets being fetched or staged.
    parameter int StagingBytes = 131072,  // Size of the RAM in which payloads wait for TX.
    parameter int RxBytes = 131072,       // Size of the RAM in which received frames wait.
    parameter int Records = 16384         // Packet records that the QPs share.
);

  function automatic logic allowed(int size, int min_size, int max_size);
    return size >= min_size && size <= max_size && (size & (size - 1)) == 0;
  endfunction

  if (Preset != 0 && Preset != 1) begin : gen_bad_preset
    $error("PRESET must be 0 (asic800) or 1 (fpga100)");
  end
  if (!allowed(BeatBytes, 64, 128)) begin : gen_bad_beat_bytes
    $error("BEAT_BYTES must be a power of two from 64 to 128");
  end
  if (!allowed(Planes, 2, 8)) begin : gen_bad_planes
    $error("PLANES must be a power of two from 2 to 8");
  end
  if (!allowed(Qps, 2, 4096)) begin : gen_bad_qps
    $error("QPS must be a power of two from 2 to 4096");
  end
  if (!allowed(Window, 128, 4096)) begin : gen_bad_window
    $error("WINDOW must be a power of two from 128 to 4096");
  end
  if (!allowed(Profiles, 2, 256)) begin : gen_bad_profiles
    $error("PROFILES must be a power of two from 2 to 256");
  end
  if (!allowed(Evs, 2 * Planes, 32 * Planes)) begin : gen_bad_evs
    $error("EVS must be a power of two from 2 * PLANES to 32 * PLANES");
  end
  if (!allowed(Sends, 2, 4096)) begin : gen_bad_sends
    $error("SENDS must be a power of two from 2 to 4096");
  end
  if (!allowed(Receives, 2, 4096)) begin : gen_bad_receives
    $error("RECEIVES must be a power of two from 2 to 4096");
  end
  if (!allowed(Immediates, 2, 32)) begin : gen_bad_immediates
    $error("IMMEDIATES must be a power of two from 2 to 32");
  end
  if (!allowed(Regions, 2, 4096)) begin : gen_bad_regions
    $error("REGIONS must be a power of two from 2 to 4096");
  end
  if (!allowed(Reads, 8, 1024)) begin : gen_bad_reads
    $error("READS must be a power of two from 8 to 1024");
  end
  if (!allowed(StagingBytes, 16384, 1048576)) begin : gen_bad_staging_bytes
    $error("STAGING_BYTES must be a power of two from 16384 to 1048576");
  end
  if (!allowed(RxBytes, 16384, 1048576)) begin : gen_bad_rx_bytes
    $error("RX_BYTES must be a power of two from 16384 to 1048576");
  end
  if (!allowed(Records, 512, 1048576)) begin : gen_bad_records
    $error("RECORDS must be a power of two from 512 to 1048576");
  end

endmodule
