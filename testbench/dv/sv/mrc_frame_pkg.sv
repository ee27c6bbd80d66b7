// A frame that can be randomised. The UVM package makes its sequence item from it.
/* verilator lint_off TIMESCALEMOD */
package mrc_frame_pkg;
  import mrc_dv_dpi_pkg::*;
  import mrc_dv_pkg::*;

  /* verilator lint_off DECLFILENAME */
  /* verilator lint_off UNUSEDSIGNAL */

  typedef enum bit [7:0] {
    MRC_WRITE_FIRST = 8'hC6,
    MRC_WRITE_MIDDLE = 8'hC7,
    MRC_WRITE_LAST = 8'hC8,
    MRC_WRITE_LAST_IMM = 8'hC9,
    MRC_WRITE_ONLY = 8'hCA,
    MRC_WRITE_ONLY_IMM = 8'hCB,
    MRC_ACK = 8'hD1,
    MRC_ENDPOINT_REQUEST = 8'hD8,
    MRC_ENDPOINT_RESPONSE = 8'hD9,
    MRC_SACK = 8'hDC,
    MRC_NACK = 8'hDD,
    MRC_PROBE = 8'hDE
  } mrc_opcode_e;

  typedef enum bit [1:0] {
    MRC_IPV6,
    MRC_IPV4,
    MRC_SRV6,
    MRC_SRV6_SRH
  } mrc_envelope_e;

  // The base of a frame outside UVM, where it is uvm_sequence_item.
  class mrc_named;
    string name;

    function new(string object_name = "");
      name = object_name;
    endfunction
  endclass

  // A frame as fields, with constraints that make it well formed. Turn one off to break it.
  //
  // It has the fields that stimulus most often varies. For any other, use mrc_build and mrc_decode.
  class mrc_frame_fields #(
      type BASE = mrc_named
  ) extends BASE;
    // The connection, which `randomize` leaves alone. `address_like` copies it.
    mrc_envelope_e envelope = MRC_IPV6;
    bit [47:0] src_mac = 48'h0200_0000_0002, dst_mac = 48'h0200_0000_0001;
    bit [127:0] src_ip = {32'h2001_0db8, 96'h2}, dst_ip = {32'h2001_0db8, 96'h1};
    bit [127:0] outer_dst, segment;
    bit [5:0] dscp;
    bit [15:0] udp_dport = 4791, pkey = 16'hFFFF;
    bit [23:0] dqp;
    bit [31:0] rkey;
    int unsigned pmtu = 256, planes = 1;

    rand mrc_opcode_e opcode;
    rand bit [7:0] plane;
    rand bit [1:0] ecn;
    rand bit [15:0] udp_sport;
    rand bit [19:0] flow_label;
    rand bit [23:0] psn;
    rand bit ackreq, rtx;

    // Writes. `randomize` fills `payload` with `payload_length` random bytes.
    rand bit [15:0] msn, rqmsn, payload_length;
    rand bit [63:0] va;
    rand bit [31:0] dmalen, immediate;
    mrc_bytes_t payload;

    // ACKs, SACKs and NACKs.
    rand bit [7:0] syndrome, nack_reason;
    rand bit [23:0] ack_msn, cack_psn, nack_psn;
    rand bit [15:0] ack_psn_offset, sack_offset;
    rand bit [63:0] sack_bitmap;
    rand bit [31:0] entropy;

    // Damage. Unless `trim_to` is 0, only so many bytes are kept from the UDP header on.
    rand bit bad_fcs, bad_icrc;
    rand bit [15:0] trim_to;

    // The bytes that `decode` was given. They go out in place of the fields, until you delete them
    // or call `randomize`.
    mrc_bytes_t raw;
    bit is_mrc = 1;  // 0 if `decode` found no MRC packet.

    // The fields by the names that `mrc decode` prints, as of the last `store_values`.
    bit [127:0] values[string];
    local bit is_loading;

    constraint wired_plane {32'(plane) < planes;}
    constraint dynamic_port {udp_sport >= 16'hC000;}
    constraint undamaged {
      soft !bad_fcs;
      soft !bad_icrc;
      soft trim_to == 0;
    }
    // Each packet of a write is full but the last, and each has the length of the whole.
    constraint segmented {
      32'(payload_length) <= pmtu;
      opcode inside {MRC_WRITE_FIRST, MRC_WRITE_MIDDLE} -> 32'(payload_length) == pmtu;
      opcode inside {MRC_WRITE_ONLY, MRC_WRITE_ONLY_IMM} -> dmalen == 32'(payload_length);
      opcode inside {[MRC_WRITE_FIRST : MRC_WRITE_LAST_IMM]} -> dmalen > pmtu;
      opcode == MRC_WRITE_MIDDLE -> dmalen > 2 * pmtu;
      opcode inside {MRC_WRITE_LAST, MRC_WRITE_LAST_IMM} ->
          32'(payload_length) == ((dmalen - 1) & (pmtu - 1)) + 1;
      opcode > MRC_WRITE_ONLY_IMM -> payload_length == 0;
    }
    constraint defined_codes {
      syndrome inside {8'h1F, [8'h60 : 8'h63]};
      nack_reason inside {8'h01, 8'h02, 8'h06, 8'h07, 8'h0A, 8'h0B, 8'h19};
    }

    function new(string object_name = "frame");
      super.new(object_name);
    endfunction

    function void post_randomize();
      raw.delete();
      is_mrc = 1;
      payload.delete();
      repeat (int'(payload_length)) payload.push_back(8'($urandom));
    endfunction

    function bit is_write();
      return opcode inside {[MRC_WRITE_FIRST : MRC_WRITE_ONLY_IMM]};
    endfunction

    // Takes the connection of `other`, so that this frame goes to the same QP and region.
    function void address_like(mrc_frame_fields#(BASE) other);
      envelope = other.envelope;
      {src_mac, dst_mac, src_ip, dst_ip} = {other.src_mac, other.dst_mac, other.src_ip, other.dst_ip};
      {outer_dst, segment, dscp} = {other.outer_dst, other.segment, other.dscp};
      {udp_dport, pkey, dqp, rkey} = {other.udp_dport, other.pkey, other.dqp, other.rkey};
      {pmtu, planes} = {other.pmtu, other.planes};
    endfunction

    function void copy_fields(mrc_frame_fields#(BASE) other);
      address_like(other);
      opcode = other.opcode;
      other.store_values();
      values = other.values;
      exchange_values(1);
      payload = other.payload;
      raw = other.raw;
      {plane, payload_length, is_mrc} = {other.plane, other.payload_length, other.is_mrc};
      {bad_fcs, bad_icrc, trim_to} = {other.bad_fcs, other.bad_icrc, other.trim_to};
    endfunction

    // The Ethernet frame, without its FCS.
    function void encode(output mrc_bytes_t data);
      mrc_record record;
      data = raw;
      if (raw.size() != 0) return;
      record = mrc_new(kind());
      store_values();
      foreach (values[field]) if (has_field(field)) record.set(field, values[field]);
      if (envelope == MRC_SRV6 || envelope == MRC_SRV6_SRH) begin
        record.set("outer.src", src_ip);
        record.set("outer.flow_label", 128'(flow_label));
        record.set("ipv6.dscp", 128'(dscp));
      end
      if (is_write()) record.set_bytes("payload.hex", payload);
      if (bad_icrc) record.set("icrc_ok", 0);
      if (trim_to != 0) record.set("trim_to", 128'(trim_to));
      mrc_build(record, data);
    endfunction

    // Sets the fields from a frame's bytes. Those that it lacks become 0.
    function void decode(mrc_bytes_t data);
      mrc_record record = mrc_decode(data);
      raw = data;
      is_mrc = record != null;
      values.delete();
      payload.delete();
      {bad_icrc, trim_to} = '0;
      if (is_mrc) begin
        for (int i = 0; record.name_at(i) != ""; i++) begin
          string field = record.name_at(i);
          bit [127:0] value;
          // This passes over the fields that are bytes.
          if (mrc_dv_get_wide(record.handle, field, value) == MrcDvOk) values[field] = value;
        end
        if (record.has("payload.hex")) record.get_bytes("payload.hex", payload);
        bad_icrc = record.get("icrc_ok") == 0;
        opcode = mrc_opcode_e'(8'(record.get("bth.opcode")));
        if (record.has("srh.segments")) envelope = MRC_SRV6_SRH;
        else if (record.has("outer.dst")) envelope = MRC_SRV6;
        else if (record.has("ipv4.dst")) envelope = MRC_IPV4;
        else envelope = MRC_IPV6;
        record.free();
      end
      payload_length = 16'(payload.size());
      exchange_values(1);
    endfunction

    // The opcode as `mrc decode` names it.
    function string kind();
      string label = opcode.name();
      if (label == "") return "UNKNOWN";
      return label.substr(4, label.len() - 1);
    endfunction

    // One line, for a log.
    function string text();
      if (!is_mrc) return $sformatf("%0d bytes on plane %0d, not MRC", raw.size(), plane);
      return $sformatf("%s qp=%0d psn=%0d len=%0d plane=%0d", kind(), dqp, psn, payload.size(), plane);
    endfunction

    function void store_values();
      values.delete();
      exchange_values(0);
    endfunction

    // Whether a frame of this opcode and envelope has a field of `values`.
    function bit has_field(string field);
      string header = field.substr(0, 3);
      if (header == "meth" || header == "reth") return is_write();
      if (header == "immd") return opcode == MRC_WRITE_LAST_IMM || opcode == MRC_WRITE_ONLY_IMM;
      if (header == "aeth") return opcode == MRC_ACK;
      if (header == "seth") return opcode == MRC_SACK;
      if (header == "neth") return opcode == MRC_NACK;
      if (header == "ipv6") return envelope != MRC_IPV4;
      if (header == "oute") return envelope == MRC_SRV6 || envelope == MRC_SRV6_SRH;
      if (header == "srh.") return envelope == MRC_SRV6_SRH;
      return 1;
    endfunction

    // Copies each field to `values`, or with `loads` from there.
    local function void exchange_values(bit loads);
      string ip = "ipv6", outermost, reply = "seth";
      if (envelope == MRC_IPV4) ip = "ipv4";
      outermost = ip;
      if (envelope == MRC_SRV6 || envelope == MRC_SRV6_SRH) outermost = "outer";
      if (opcode == MRC_NACK) reply = "neth";
      is_loading = loads;

      /* verilator lint_off WIDTH */
      src_mac = exchange("eth.src", src_mac);
      dst_mac = exchange("eth.dst", dst_mac);
      dscp = exchange({outermost, ".dscp"}, dscp);
      ecn = exchange({outermost, ".ecn"}, ecn);
      outer_dst = exchange("outer.dst", outer_dst);
      segment = exchange("srh.segments", segment);
      src_ip = exchange({ip, ".src"}, src_ip);
      dst_ip = exchange({ip, ".dst"}, dst_ip);
      flow_label = exchange("ipv6.flow_label", flow_label);
      udp_sport = exchange("udp.sport", udp_sport);
      udp_dport = exchange("udp.dport", udp_dport);
      pkey = exchange("bth.pkey", pkey);
      dqp = exchange("bth.dqp", dqp);
      ackreq = exchange("bth.ackreq", ackreq);
      rtx = exchange("bth.rtx", rtx);
      psn = exchange("bth.psn", psn);
      rqmsn = exchange("meth.rqmsn", rqmsn);
      msn = exchange("meth.msn", msn);
      va = exchange("reth.va", va);
      rkey = exchange("reth.rkey", rkey);
      dmalen = exchange("reth.dmalen", dmalen);
      immediate = exchange("immdt.value", immediate);
      syndrome = exchange("aeth.syndrome", syndrome);
      ack_msn = exchange("aeth.msn", ack_msn);
      entropy = exchange({reply, ".entropy"}, entropy);
      ack_psn_offset = exchange("seth.ack_psn_offset", ack_psn_offset);
      cack_psn = exchange("seth.cack_psn", cack_psn);
      sack_offset = exchange("seth.sack_offset", sack_offset);
      sack_bitmap = exchange("seth.sack_bitmap", sack_bitmap);
      nack_reason = exchange("neth.nack_reason", nack_reason);
      nack_psn = exchange("neth.nack_psn", nack_psn);
      /* verilator lint_on WIDTH */
    endfunction

    local function bit [127:0] exchange(string field, bit [127:0] value);
      if (!is_loading) values[field] = value;
      if (values.exists(field) == 0) return '0;
      return values[field];
    endfunction
  endclass

  typedef mrc_frame_fields#(mrc_named) mrc_frame;

  /* verilator lint_on UNUSEDSIGNAL */
  /* verilator lint_on DECLFILENAME */

endpackage
