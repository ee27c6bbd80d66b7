// The functions of mrc_dv.h, one for one. mrc_dv_pkg wraps them in classes.
/* verilator lint_off TIMESCALEMOD */
package mrc_dv_dpi_pkg;
  typedef enum int {
    MrcDvOk,
    MrcDvNone,
    MrcDvViolation,
    MrcDvError
  } mrc_dv_status_e;

  typedef enum int {
    MrcDvNumber,
    MrcDvText,
    MrcDvBytes
  } mrc_dv_type_e;

  // Bytes cross in arrays of one size, since an open array would tie the library to a simulator.
  localparam int MrcDvChunkBytes = 512;

  import "DPI-C" function string mrc_dv_version();
  import "DPI-C" function string mrc_dv_message();

  import "DPI-C" function int mrc_dv_record_new(string kind, output chandle record);
  import "DPI-C" function void mrc_dv_record_free(chandle record);
  import "DPI-C" function int mrc_dv_record_kind(chandle record, output string kind);
  import "DPI-C" function int mrc_dv_record_text(chandle record, output string text);
  import "DPI-C" function int mrc_dv_record_field(
    chandle record, int unsigned index, output string name, output int holds);

  import "DPI-C" function int mrc_dv_set_number(
    chandle record, string name, longint unsigned value);
  import "DPI-C" function int mrc_dv_set_wide(chandle record, string name, bit [127:0] words);
  import "DPI-C" function int mrc_dv_set_text(chandle record, string name, string text);
  import "DPI-C" function int mrc_dv_set_bytes(
    chandle record, string name, int unsigned offset, byte unsigned data[MrcDvChunkBytes],
    int unsigned length);

  import "DPI-C" function int mrc_dv_get_number(
    chandle record, string name, output longint unsigned value);
  import "DPI-C" function int mrc_dv_get_wide(
    chandle record, string name, output bit [127:0] words);
  import "DPI-C" function int mrc_dv_get_text(chandle record, string name, output string text);
  import "DPI-C" function int mrc_dv_get_bytes(
    chandle record, string name, int unsigned offset, output byte unsigned buffer[MrcDvChunkBytes],
    input int unsigned capacity, output int unsigned length);

  import "DPI-C" function int mrc_dv_build(chandle fields, output chandle frame);
  import "DPI-C" function int mrc_dv_decode(chandle frame, output chandle fields);

  import "DPI-C" function int mrc_dv_open(chandle settings, output chandle component);
  import "DPI-C" function void mrc_dv_close(chandle component);
  import "DPI-C" function int mrc_dv_push(chandle component, chandle record);
  import "DPI-C" function int mrc_dv_pull(chandle component, output chandle record);
  import "DPI-C" function int mrc_dv_report(chandle component, output chandle report);

endpackage
