// The host's channels: hands work requests to the engines, and merges what comes back.
//
// It turns QP numbers into slots and back, and itself refuses work for an unknown QP or with an
// unknown opcode. Each channel moves one entry a cycle.
module mrc_host_port
  import mrc_codes_pkg::*;
  import mrc_host_pkg::*;
  import mrc_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input qpn_t        qpn_base_i,  // The QP number of slot 0.
    input logic [12:0] qp_limit_i,  // Slots below this one exist.

    input  logic       work_valid_i,
    output logic       work_ready_o,
    input  host_work_t work_i,

    output logic          post_valid_o,
    input  logic          post_ready_i,
    output post_t         post_o,          // A write, for the requester.
    output logic          receive_post_valid_o,
    input  logic          receive_post_ready_i,
    output receive_post_t receive_post_o,  // A receive, for the responder.

    // From the requester, then the responder.
    input  logic    [1:0] result_valid_i,
    output logic    [1:0] result_ready_o,
    input  result_t [1:0] result_i,
    output logic          result_valid_o,
    input  logic          result_ready_i,
    output host_result_t  result_o,  // Whether a work request was accepted.

    // From the requester, then the retirer.
    input  logic        [1:0] completion_valid_i,
    output logic        [1:0] completion_ready_o,
    input  completion_t [1:0] completion_i,
    output logic              completion_valid_o,
    input  logic              completion_ready_i,
    output host_completion_t  completion_o,

    // From qp_control, then the sprayer.
    input  logic   [1:0] event_valid_i,
    output logic   [1:0] event_ready_o,
    input  event_t [1:0] event_i,
    output logic         event_valid_o,
    input  logic         event_ready_i,
    output host_event_t  event_o
);

  // ---- Work requests ----

  host_work_t work;
  qpn_t offset;
  logic [1:0] work_free;
  logic [2:0] posts_free, receive_posts_free;
  logic [4:0] refusals_free;
  logic work_queued, has_slot, is_send, is_receive, push_post, push_receive_post, push_refusal;

  assign work_ready_o = work_free != '0;

  mrc_queue #(.Width($bits(host_work_t)), .Depth(2)) u_work (
      .clk_i,
      .rst_ni,
      .push_i (work_valid_i && work_ready_o),
      .data_i (work_i),
      .free_o (work_free),
      .valid_o(work_queued),
      .ready_i(push_post || push_receive_post || push_refusal),
      .data_o (work)
  );

  assign offset = work.qpn - qpn_base_i;
  assign has_slot = offset < qpn_t'(qp_limit_i);
  assign is_send = has_slot && work.opcode inside {WorkOpcodeWrite, WorkOpcodeWriteImm};
  assign is_receive = has_slot && work.opcode == WorkOpcodeReceive;
  assign push_post = work_queued && is_send && posts_free != '0;
  assign push_receive_post = work_queued && is_receive && receive_posts_free != '0;
  assign push_refusal = work_queued && !is_send && !is_receive && refusals_free != '0;

  post_t post;
  receive_post_t receive_post;
  host_result_t new_refusal, refusal;
  logic refusal_valid, refusal_ready;

  assign post = '{
          qp: slot_t'(offset),
          wr_id: work.wr_id,
          has_immediate: work.opcode == WorkOpcodeWriteImm,
          signalled: work.signalled,
          solicited: work.solicited,
          local_address: work.local_address,
          lkey: work.lkey,
          length: work.length,
          remote_address: work.remote_address,
          rkey: work.rkey,
          immediate: work.immediate
      };
  assign receive_post = '{qp: slot_t'(offset), wr_id: work.wr_id};
  assign new_refusal = '{
          status: has_slot ? PostStatusBadOpcode : PostStatusBadQp,
          qpn: work.qpn,
          wr_id: work.wr_id
      };

  mrc_queue #(.Width($bits(post_t)), .Depth(4)) u_posts (
      .clk_i,
      .rst_ni,
      .push_i (push_post),
      .data_i (post),
      .free_o (posts_free),
      .valid_o(post_valid_o),
      .ready_i(post_ready_i),
      .data_o (post_o)
  );

  mrc_queue #(.Width($bits(receive_post_t)), .Depth(4)) u_receive_posts (
      .clk_i,
      .rst_ni,
      .push_i (push_receive_post),
      .data_i (receive_post),
      .free_o (receive_posts_free),
      .valid_o(receive_post_valid_o),
      .ready_i(receive_post_ready_i),
      .data_o (receive_post_o)
  );

  mrc_queue #(.Width($bits(host_result_t)), .Depth(16)) u_refusals (
      .clk_i,
      .rst_ni,
      .push_i (push_refusal),
      .data_i (new_refusal),
      .free_o (refusals_free),
      .valid_o(refusal_valid),
      .ready_i(refusal_ready),
      .data_o (refusal)
  );

  // ---- Results, completions and events ----

  host_result_t [1:0] results;
  host_completion_t [1:0] completions;
  host_event_t [1:0] events;

  for (genvar source = 0; source < 2; source++) begin : gen_sources
    assign results[source] = '{
            status: result_i[source].status,
            qpn: qpn_base_i + qpn_t'(result_i[source].qp),
            wr_id: result_i[source].wr_id
        };
    assign completions[source] = '{
            status: completion_i[source].status,
            opcode: completion_i[source].opcode,
            qpn: qpn_base_i + qpn_t'(completion_i[source].qp),
            wr_id: completion_i[source].wr_id,
            length: completion_i[source].length,
            immediate: completion_i[source].immediate,
            solicited: completion_i[source].solicited
        };
    assign events[source] = '{
            kind: event_i[source].kind,
            qpn: qpn_base_i + qpn_t'(event_i[source].qp),
            ev: event_i[source].ev,
            lost: event_i[source].lost,
            data: event_i[source].data
        };
  end

  mrc_merge #(.Width($bits(host_result_t)), .Sources(3)) u_results (
      .clk_i,
      .rst_ni,
      .valid_i({refusal_valid, result_valid_i}),
      .ready_o({refusal_ready, result_ready_o}),
      .data_i ({refusal, results}),
      .valid_o(result_valid_o),
      .ready_i(result_ready_i),
      .data_o (result_o)
  );

  mrc_merge #(.Width($bits(host_completion_t)), .Sources(2)) u_completions (
      .clk_i,
      .rst_ni,
      .valid_i(completion_valid_i),
      .ready_o(completion_ready_o),
      .data_i (completions),
      .valid_o(completion_valid_o),
      .ready_i(completion_ready_i),
      .data_o (completion_o)
  );

  mrc_merge #(.Width($bits(host_event_t)), .Sources(2)) u_events (
      .clk_i,
      .rst_ni,
      .valid_i(event_valid_i),
      .ready_o(event_ready_o),
      .data_i (events),
      .valid_o(event_valid_o),
      .ready_i(event_ready_i),
      .data_o (event_o)
  );

endmodule
