// Checks your own MRC design from SystemVerilog. docs/reference/library.md is the reference.
//
// A wrong call ends the simulation with $fatal, and says why. Nothing here takes time.
//
// No file of the library sets a time unit, since either all of a bench's files have one or none.
/* verilator lint_off TIMESCALEMOD */
package mrc_dv_pkg;
  import mrc_dv_dpi_pkg::*;

  typedef byte unsigned mrc_bytes_t[$];

  function automatic void mrc_require(int status);
    if (status != MrcDvOk) $fatal(1, "mrc_dv: %s", mrc_dv_message());
  endfunction

  // The present in nanoseconds, whatever the time unit. Unlike `1ns`, `1s` is never rounded to 0.
  function automatic longint unsigned mrc_time_ns();
    return longint'($realtime / 1s * 1e9);
  endfunction

  // Classes have no file of their own.
  /* verilator lint_off DECLFILENAME */

  // A kind, and fields with names. mrc_new and mrc_now make one.
  class mrc_record;
    chandle handle;

    function string kind();
      string found;
      mrc_require(mrc_dv_record_kind(handle, found));
      return found;
    endfunction

    // The kind and fields as one line, for a log.
    function string text();
      string line;
      mrc_require(mrc_dv_record_text(handle, line));
      return line;
    endfunction

    // The name of the field at `index`, from 0, or "" past the last.
    function string name_at(int unsigned index);
      string name;
      int unused_type;
      int status = mrc_dv_record_field(handle, index, name, unused_type);
      if (status == MrcDvNone) return "";
      mrc_require(status);
      return name;
    endfunction

    function bit has(string name);
      bit [127:0] unused_value;
      int status = mrc_dv_get_wide(handle, name, unused_value);
      return status != MrcDvNone;
    endfunction

    function longint unsigned get(string name);
      longint unsigned value;
      mrc_require(mrc_dv_get_number(handle, name, value));
      return value;
    endfunction

    function void get_wide(string name, output bit [127:0] value);
      mrc_require(mrc_dv_get_wide(handle, name, value));
    endfunction

    function string get_text(string name);
      string value;
      mrc_require(mrc_dv_get_text(handle, name, value));
      return value;
    endfunction

    function void get_bytes(string name, output mrc_bytes_t data);
      byte unsigned chunk[MrcDvChunkBytes];
      int unsigned length = 1;
      data.delete();
      for (int unsigned at = 0; at < length; at += MrcDvChunkBytes) begin
        mrc_require(mrc_dv_get_bytes(handle, name, at, chunk, MrcDvChunkBytes, length));
        for (int i = 0; i < MrcDvChunkBytes && at + i < length; i++) data.push_back(chunk[i]);
      end
    endfunction

    // An X or Z would otherwise become 0 unnoticed.
    function void set(string name, logic [127:0] value);
      if ($isunknown(value)) $error("mrc_dv: `%s` of `%s` is %0h", name, kind(), value);
      mrc_require(mrc_dv_set_wide(handle, name, value));
    endfunction

    function void set_text(string name, string value);
      mrc_require(mrc_dv_set_text(handle, name, value));
    endfunction

    function void set_bytes(string name, mrc_bytes_t data);
      byte unsigned chunk[MrcDvChunkBytes];
      for (int at = 0; at == 0 || at < data.size(); at += MrcDvChunkBytes) begin
        int count = data.size() - at < MrcDvChunkBytes ? data.size() - at : MrcDvChunkBytes;
        for (int i = 0; i < count; i++) chunk[i] = data[at+i];
        mrc_require(mrc_dv_set_bytes(handle, name, at, chunk, count));
      end
    endfunction

    // Needed only for a record that you made and never passed on. A later use is an error.
    function void free();
      mrc_dv_record_free(handle);
      handle = null;
    endfunction
  endclass

  function automatic mrc_record mrc_wrap(chandle handle);
    mrc_record record = new();
    record.handle = handle;
    return record;
  endfunction

  function automatic mrc_record mrc_new(string kind);
    chandle handle;
    mrc_require(mrc_dv_record_new(kind, handle));
    return mrc_wrap(handle);
  endfunction

  // A record whose `time_ns` is the present.
  function automatic mrc_record mrc_now(string kind);
    mrc_record record = mrc_new(kind);
    record.set("time_ns", 128'(mrc_time_ns()));
    return record;
  endfunction

  // A record with the same kind and fields, which you must pass on or free.
  function automatic mrc_record mrc_copy(mrc_record record);
    mrc_record copy = mrc_new(record.kind());
    string name;
    int holds;
    for (int i = 0; mrc_dv_record_field(record.handle, i, name, holds) == MrcDvOk; i++) begin
      bit [127:0] number = '0;
      mrc_bytes_t data;
      if (holds == MrcDvNumber) begin
        record.get_wide(name, number);
        copy.set(name, number);
      end else if (holds == MrcDvText) begin
        copy.set_text(name, record.get_text(name));
      end else begin
        record.get_bytes(name, data);
        copy.set_bytes(name, data);
      end
    end
    return copy;
  endfunction

  // The frame whose opcode is the kind of `fields`, which it frees.
  function automatic void mrc_build(mrc_record fields, output mrc_bytes_t data);
    chandle handle;
    mrc_record frame;
    mrc_require(mrc_dv_build(fields.handle, handle));
    frame = mrc_wrap(handle);
    frame.get_bytes("data", data);
    frame.free();
    fields.free();
  endfunction

  // A frame's fields, or null if it is not MRC.
  function automatic mrc_record mrc_decode(mrc_bytes_t data);
    chandle handle;
    int status;
    mrc_record frame = mrc_new("frame");
    frame.set_bytes("data", data);
    status = mrc_dv_decode(frame.handle, handle);
    frame.free();
    if (status != MrcDvOk) return null;
    return mrc_wrap(handle);
  endfunction

  // The latest records from `pull` and `report`. As members, they would upset Verilator 5.006.
  mrc_record mrc_returned_records[$];

  function automatic int mrc_reserve_slot();
    mrc_record empty = mrc_wrap(null);
    mrc_returned_records.push_back(empty);
    return mrc_returned_records.size() - 1;
  endfunction

  // Frees the record in this slot, and puts one with `handle` there.
  function automatic mrc_record mrc_replace_returned(int slot, chandle handle);
    mrc_record record = mrc_returned_records[slot];
    record.free();
    record = mrc_wrap(handle);
    mrc_returned_records[slot] = record;
    return record;
  endfunction

  // Whatever is shown the records that are published under a name: see mrc_listen.
  /* verilator lint_off UNUSEDSIGNAL */
  class mrc_listener;
    // `record` is freed when this returns. To keep it, use mrc_copy.
    virtual function void observe(mrc_record record);
    endfunction

    // Once this is 0, the listener is shown nothing more.
    virtual function bit is_open();
      return 1;
    endfunction
  endclass
  /* verilator lint_on UNUSEDSIGNAL */

  // The vectors, the rule checker, a link partner or one block. `new` and `push` free the record
  // that they are given. One from `pull` or `report` is freed by the next call of the same function.
  class mrc_component extends mrc_listener;
    local chandle handle;
    local int pull_slot, report_slot;  // Indices into mrc_returned_records.

    function new(mrc_record settings);
      chandle opened;
      mrc_require(mrc_dv_open(settings.handle, opened));
      handle = opened;
      pull_slot = mrc_reserve_slot();
      report_slot = mrc_reserve_slot();
      settings.free();
    endfunction

    // Override this to send violations elsewhere, such as to `uvm_error.
    virtual function void on_violation(string message);
      $error("mrc_dv: %s", message);
    endfunction

    // Pushes `record` without freeing it, and gives the violation that it shows, or "".
    function string violation_of(mrc_record record);
      int status = mrc_dv_push(handle, record.handle);
      if (status == MrcDvViolation) return mrc_dv_message();
      mrc_require(status);
      return "";
    endfunction

    virtual function void observe(mrc_record record);
      string violation = violation_of(record);
      if (violation != "") on_violation(violation);
    endfunction

    function void push(mrc_record record);
      observe(record);
      record.free();
    endfunction

    // The next step, frame or prediction, or null.
    function mrc_record pull();
      chandle next;
      int status = mrc_dv_pull(handle, next);
      if (status == MrcDvNone) return null;
      mrc_require(status);
      return mrc_replace_returned(pull_slot, next);
    endfunction

    function mrc_record report();
      chandle made;
      mrc_require(mrc_dv_report(handle, made));
      return mrc_replace_returned(report_slot, made);
    endfunction

    // Prints the report, and ends the simulation with $fatal unless it passed.
    function void conclude();
      mrc_record verdict = report();
      $display("%s", verdict.get_text("text"));
      if (verdict.get("passed") == 0) $fatal(1, "mrc_dv: the design did not pass");
    endfunction

    // Frees the component, which then stops listening to monitors.
    function void close();
      void'(mrc_replace_returned(pull_slot, null));
      void'(mrc_replace_returned(report_slot, null));
      mrc_dv_close(handle);
      handle = null;
    endfunction

    virtual function bit is_open();
      return handle != null;
    endfunction
  endclass

  /* verilator lint_on DECLFILENAME */

  mrc_listener mrc_listeners[$];
  string mrc_monitors[$];  // For each listener, the name that it listens to.

  // From now on, `component` is shown each frame of the mrc_dv_monitor whose NAME this is.
  function automatic void mrc_listen(mrc_listener component, string monitor);
    mrc_listeners.push_back(component);
    mrc_monitors.push_back(monitor);
  endfunction

  // Shows `record` to all that listen to `name`, and frees it.
  function automatic void mrc_broadcast(string name, mrc_record record);
    for (int i = 0; i < mrc_listeners.size(); i++) begin
      mrc_listener listener = mrc_listeners[i];
      if (mrc_monitors[i] == name && listener.is_open()) listener.observe(record);
    end
    record.free();
  endfunction

  // The record of a frame whose last byte passes now. `kind` is "sent" or "received".
  function automatic mrc_record mrc_frame_record(string kind, mrc_bytes_t data, logic [7:0] plane,
                                                 logic bad);
    mrc_record frame = mrc_now(kind);
    frame.set("plane", 128'(plane));
    frame.set("bad", 128'(bad));
    frame.set_bytes("data", data);
    return frame;
  endfunction

  // Shows a monitor's frame to its listeners.
  function automatic void mrc_publish(string monitor, string kind, mrc_bytes_t data,
                                      logic [7:0] plane, logic bad);
    mrc_broadcast(monitor, mrc_frame_record(kind, data, plane, bad));
  endfunction

endpackage
