// A frame on its way into or out of the design. mrc_frame_pkg has its fields and constraints.
class mrc_frame_item extends mrc_frame_fields #(uvm_sequence_item);
  `uvm_object_utils(mrc_frame_item)

  function new(string name = "frame");
    super.new(name);
  endfunction

  virtual function string convert2string();
    return text();
  endfunction

  virtual function void do_copy(uvm_object rhs);
    mrc_frame_item other;
    if (!$cast(other, rhs)) `uvm_fatal("MRC", "only a frame can be copied to a frame")
    super.do_copy(rhs);
    copy_fields(other);
  endfunction

  // Frames are equal if they are the same on the wire.
  virtual function bit do_compare(uvm_object rhs, uvm_comparer comparer);
    mrc_frame_item other;
    mrc_bytes_t ours, theirs;
    if (!$cast(other, rhs)) return 0;
    encode(ours);
    other.encode(theirs);
    return ours == theirs && plane == other.plane && bad_fcs == other.bad_fcs;
  endfunction

  virtual function void do_print(uvm_printer printer);
    super.do_print(printer);
    printer.print_string("frame", text());
    store_values();
    foreach (values[field]) begin
      if (is_mrc && has_field(field)) printer.print_string(field, $sformatf("'h%0h", values[field]));
    end
  endfunction
endclass
