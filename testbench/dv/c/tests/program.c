// Uses each function of libmrc_dv, rightly and wrongly. It exits with 1 at the first surprise.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mrc_dv.h"

static void check(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "program.c:%d failed; the last message was: %s\n", line, mrc_dv_message());
  exit(1);
}

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == MRC_DV_OK)
#define GIVES(status, words, call) CHECK((call) == (status) && strstr(mrc_dv_message(), words))
#define REFUSED(words, call) GIVES(MRC_DV_ERROR, words, call)

static mrc_dv_record *make(const char *kind, const char *name, uint64_t value) {
  mrc_dv_record *record;
  OK(mrc_dv_record_new(kind, &record));
  OK(mrc_dv_set_number(record, name, value));
  return record;
}

static mrc_dv_status push(mrc_dv_component *component, mrc_dv_record *record) {
  mrc_dv_status status = mrc_dv_push(component, record);
  mrc_dv_record_free(record);
  return status;
}

static uint64_t number(const mrc_dv_record *record, const char *name) {
  uint64_t value;
  OK(mrc_dv_get_number(record, name, &value));
  return value;
}

static void fields_come_back_as_they_were_set(void) {
  const uint32_t wide[4] = {1, 2, 3, 4};
  uint32_t words[4], length;
  uint8_t buffer[4] = {0};
  uint64_t value;
  const char *kind, *name, *text;
  mrc_dv_type holds;
  mrc_dv_record *record = make("note", "count", UINT64_MAX);

  OK(mrc_dv_set_wide(record, "address", wide));
  OK(mrc_dv_get_wide(record, "address", words));
  CHECK(memcmp(wide, words, sizeof wide) == 0 && number(record, "count") == UINT64_MAX);
  REFUSED("over 64 bits", mrc_dv_get_number(record, "address", &value));

  OK(mrc_dv_set_bytes(record, "data", 0, (const uint8_t *)"abcd", 4));
  OK(mrc_dv_set_bytes(record, "data", 3, (const uint8_t *)"XYZ", 3));
  OK(mrc_dv_get_bytes(record, "data", 2, buffer, 3, &length));
  CHECK(length == 6 && memcmp(buffer, "cXY", 4) == 0);
  OK(mrc_dv_get_bytes(record, "data", 0, NULL, 0, &length));
  REFUSED("7 bytes", mrc_dv_set_bytes(record, "data", 7, buffer, 1));
  REFUSED("7 bytes", mrc_dv_get_bytes(record, "data", 7, buffer, 1, &length));

  OK(mrc_dv_set_text(record, "count", "many"));
  OK(mrc_dv_record_kind(record, &kind));
  OK(mrc_dv_get_text(record, "count", &text));
  OK(mrc_dv_record_field(record, 2, &name, &holds));
  CHECK(!strcmp(kind, "note") && !strcmp(text, "many") && !strcmp(name, "data"));
  CHECK(holds == MRC_DV_BYTES);
  GIVES(MRC_DV_NONE, "no more", mrc_dv_record_field(record, 3, &name, &holds));
  GIVES(MRC_DV_NONE, "it has count, address, data", mrc_dv_get_text(record, "other", &text));
  CHECK(!*name && !*text);
  REFUSED("not a number", mrc_dv_get_number(record, "count", &value));
  OK(mrc_dv_record_text(record, &text));
  CHECK(strstr(text, "note count=\"many\" address=0x4") == text);
  mrc_dv_record_free(record);
}

static void a_built_frame_decodes(void) {
  mrc_dv_record *ack = make("ACK", "bth.psn", 41), *frame, *fields;
  OK(mrc_dv_build(ack, &frame));
  OK(mrc_dv_decode(frame, &fields));
  CHECK(number(fields, "bth.psn") == 41 && number(fields, "icrc_ok") == 1);
  mrc_dv_record_free(fields);
  OK(mrc_dv_set_bytes(frame, "data", 20, NULL, 0));
  REFUSED("not MRC", mrc_dv_decode(frame, &fields));
  mrc_dv_record_free(frame);
  mrc_dv_record_free(ack);
}

static void many_components_share_nothing(void) {
  enum { COUNT = 100 };
  mrc_dv_component *buffers[COUNT];
  for (int i = 0; i < COUNT; i++) {
    mrc_dv_record *settings = make("reorder_buffer", "first_psn", 1 + i % 2);
    OK(mrc_dv_open(settings, &buffers[i]));
    mrc_dv_record_free(settings);
    OK(push(buffers[i], make("packet", "psn", 2)));
  }
  for (int i = 0; i < COUNT; i++) {
    mrc_dv_record *report;
    mrc_dv_status status = push(buffers[i], make("arrival", "cack_psn", 2));
    if (i % 2) OK(status);
    else GIVES(MRC_DV_VIOLATION, "RSP-5: ", status);
    OK(mrc_dv_report(buffers[i], &report));
    CHECK(number(report, "passed") == (uint64_t)i % 2);
    mrc_dv_record_free(report);
    mrc_dv_close(buffers[i]);
  }
}

static void a_design_that_does_nothing_fails_a_vector(void) {
  mrc_dv_record *settings = make("vectors", "seed", 7), *step;
  mrc_dv_component *vectors;
  uint64_t now = 0;
  const char *rule = NULL;
  OK(mrc_dv_set_text(settings, "select", "trim/stub-draws-a-nack"));
  OK(mrc_dv_open(settings, &vectors));
  for (;;) {
    OK(mrc_dv_pull(vectors, &step));
    if (mrc_dv_get_text(step, "rule", &rule) == MRC_DV_OK) break;
    mrc_dv_get_number(step, "until_ns", &now);
    OK(push(vectors, make("done", "time_ns", now)));
    mrc_dv_record_free(step);
  }
  CHECK(!strcmp(rule, "TRIM-5") && now == 1000);
  mrc_dv_record_free(step);
  GIVES(MRC_DV_NONE, "nothing to pull", mrc_dv_pull(vectors, &step));
  mrc_dv_close(vectors);
  mrc_dv_record_free(settings);
}

static void each_null_pointer_is_refused(void) {
  mrc_dv_record *record = make("sprayer", "seed", 1), *other;
  mrc_dv_component *component;
  mrc_dv_type holds;
  const char *text;
  uint64_t value;
  uint32_t length;
  OK(mrc_dv_open(record, &component));
  OK(mrc_dv_set_bytes(record, "data", 0, (const uint8_t *)"a", 1));

  REFUSED("`kind` is null", mrc_dv_record_new(NULL, &other));
  REFUSED("`kind` is not UTF-8", mrc_dv_record_new("\xff", &other));
  REFUSED("`record` is null", mrc_dv_record_new("a", NULL));
  REFUSED("`record` is null", mrc_dv_record_kind(NULL, &text));
  REFUSED("`text` is null", mrc_dv_record_text(record, NULL));
  REFUSED("`name` is null", mrc_dv_record_field(record, 0, NULL, &holds));
  REFUSED("`record` is null", mrc_dv_set_number(NULL, "a", 1));
  REFUSED("`words` is null", mrc_dv_set_wide(record, "a", NULL));
  REFUSED("`text` is null", mrc_dv_set_text(record, "a", NULL));
  REFUSED("`data` is null", mrc_dv_set_bytes(record, "a", 0, NULL, 1));
  REFUSED("`name` is null", mrc_dv_get_number(record, NULL, &value));
  REFUSED("`words` is null", mrc_dv_get_wide(record, "seed", NULL));
  REFUSED("`text` is null", mrc_dv_get_text(record, "seed", NULL));
  REFUSED("`buffer` is null", mrc_dv_get_bytes(record, "data", 0, NULL, 1, &length));
  REFUSED("`fields` is null", mrc_dv_build(NULL, &other));
  REFUSED("`frame` is null", mrc_dv_decode(NULL, &other));
  REFUSED("`settings` is null", mrc_dv_open(NULL, &component));
  REFUSED("`component` is null", mrc_dv_push(NULL, record));
  REFUSED("`record` is null", mrc_dv_push(component, NULL));
  REFUSED("`record` is null", mrc_dv_pull(component, NULL));
  REFUSED("`report` is null", mrc_dv_report(component, NULL));
  mrc_dv_record_free(NULL);
  mrc_dv_close(NULL);

  mrc_dv_close(component);
  mrc_dv_record_free(record);
}

int main(void) {
  CHECK(strchr(mrc_dv_version(), '.') && !*mrc_dv_message());
  fields_come_back_as_they_were_set();
  a_built_frame_decodes();
  many_components_share_nothing();
  a_design_that_does_nothing_fails_a_vector();
  each_null_pointer_is_refused();
  return 0;
}
