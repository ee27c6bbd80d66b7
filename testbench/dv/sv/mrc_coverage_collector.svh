// Feeds the `coverage` component from the streams and the host adapter that it listens to.
class mrc_coverage_collector extends mrc_listener;
  mrc_component component;

  function new(mrc_record settings);
    component = new(settings);
  endfunction

  virtual function void observe(mrc_record record);
    string kind = record.kind();
    if (kind == "set_up") begin
      component.push(mrc_connect_record(record));
    end else if (kind == "sent" || kind == "received") begin
      component.observe(record);
    end else if (kind == "post_write" || kind == "post_receive" || kind == "completion" ||
                 kind == "qp_event") begin
      if (record.has("qpn")) component.observe(record);
    end
  endfunction

  // Writes the counts, for `mrc merge --coverage`.
  function void save(string path);
    mrc_record record = mrc_new("save");
    record.set_text("path", path);
    component.push(record);
  endfunction

  virtual function bit is_open();
    return component.is_open();
  endfunction
endclass
