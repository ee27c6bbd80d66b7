// Checks that the sprayer sends only where it may, and keeps its scores in range.
module mrc_sprayer_checks
  import mrc_sprayer_pkg::*;
(
    input logic            clk_i,
    input logic            rst_ni,
    input phase_t          phase_i,
    input logic            sent_i,
    input logic            data_sent_i,
    input planes_t         open_i,
    input logic      [2:0] plane_i,
    input logic            ev_chosen_i,  // Neither fixed by software nor borrowed from a request.
    input logic            ev_allowed_i,
    input logic            ev_bad_i,
    input logic            probe_i,
    input logic            reverse_probe_i,
    input logic            plane_shut_i,  // Quarantined, or reported down by the peer.
    input logic            last_resort_i,  // Only shut planes are left.
    input plane_sets_t     plane_sets_i,
    input logic      [7:0] loss_score_i,
    input logic      [9:0] countdown_i,
    input logic            reply_sent_i,
    input logic      [5:0] active_rows_i,
    input rows_t           usable_below_i,
    input logic            proved_i,
    input logic            bulk_writing_i,
    input logic            command_valid_i,
    input logic            scored_i,
    input logic      [5:0] score_i,
    input logic            spared_i,
    input ev_count_t       max_active_evs_i,  // The count if made, else the profile's size.
    input ev_count_t       min_active_i,
    input logic            pop_without_entry_i
);

  planes_t was_open_q;  // The planes open when the step began.

  always_ff @(posedge clk_i) if (phase_i == '0) was_open_q <= open_i;

  always_ff @(posedge clk_i) begin
    if (rst_ni) begin
      StepsDoNotOverlap :
      assert (phase_i inside {3'b000, 3'b100, 3'b010, 3'b001})
      else $error("two steps are in progress at once");
      if (sent_i) begin
        SendsOnAnOpenPlane :
        assert (was_open_q[plane_i])
        else $error("a frame was sent on a plane that is down or has no credit");
      end
      if (sent_i && ev_chosen_i) begin
        SendsOnAnAllowedEv :
        assert (ev_allowed_i)
        else $error("a frame was sent on an EV that is denied or does not exist");
      end
      if (data_sent_i) begin
        DataKeepsOffBadEvs :
        assert (!ev_bad_i)
        else $error("data was sent on an EV that is assumed bad");
      end
      if (probe_i && !reverse_probe_i) begin
        ProbesOnlyBadEvs :
        assert (ev_bad_i || plane_shut_i)
        else $error("a round probed an EV that is not bad, on a plane that is not shut");
      end
      if (reverse_probe_i) begin
        ReverseProbesKeepOffBadEvs :
        assert (!ev_bad_i)
        else $error("a reverse-path probe was sent on an EV that is assumed bad");
      end
      if (data_sent_i && active_rows_i != '0) begin
        DataKeepsOffSpares :
        assert ($countones(usable_below_i) < int'(active_rows_i))
        else $error("data was sent on a spare EV, beyond QP_ACTIVE_ROWS");
      end
      if ((data_sent_i || reply_sent_i) && ev_chosen_i) begin
        KeepsOffShutPlanes :
        assert (!plane_shut_i || last_resort_i)
        else $error("a frame took a shut plane before its last resort");
      end
      if (scored_i || data_sent_i) begin
        SuspectFollowsLossScore :
        assert (plane_sets_i.suspect[plane_i] == (loss_score_i != '0))
        else $error("a plane's suspect flag disagrees with its loss score");
        QuarantineCanEnd :
        assert (!plane_sets_i.quarantined[plane_i] || countdown_i != '0)
        else $error("a quarantined plane waits for no answer");
        AwaitsOnlyQuarantinedPlanes :
        assert ((plane_sets_i.awaited & ~plane_sets_i.quarantined) == '0)
        else $error("an answer is awaited from a plane that is not quarantined");
      end
      if (proved_i) begin
        ProvesOnlyWorkingEvs :
        assert (ev_allowed_i && !ev_bad_i)
        else $error("an EV that is bad or not allowed became its plane's reverse row");
      end
      if (bulk_writing_i && phase_i == '0) begin
        BulkWriteKeepsItsCommand :
        assert (command_valid_i)
        else $error("a bulk write's command was withdrawn before its last EV");
      end
      if (scored_i) begin
        ScoreSaturates :
        assert (score_i <= 6'd48)
        else $error("an EV's score rose above 48");
      end
      if (scored_i && spared_i) begin
        SparesOnlyAtTheFloor :
        assert (max_active_evs_i <= min_active_i)
        else $error("a lost EV was spared though its QP is above the floor");
      end
      CurrentFrameIsStillQueued :
      assert (!pop_without_entry_i)
      else $error("a step popped a queue that is empty");
    end
  end

endmodule

bind mrc_sprayer mrc_sprayer_checks u_checks (
    .clk_i,
    .rst_ni,
    .phase_i(phase_q),
    .sent_i(sent),
    .data_sent_i(sent && staged_ready_o),
    .open_i(open),
    .plane_i(plane_q),
    .ev_chosen_i(!direct && !(endpoint_frame_ready && u_picker.fixed_q)),
    .ev_allowed_i(allowed[row_q]),
    .ev_bad_i(health.bad),
    .probe_i(prober_acted && !held_down),
    .reverse_probe_i(reverse_probe),
    .plane_shut_i(qp_context.peer_down[plane_q] || qp_context.plane_sets.quarantined[plane_q]),
    .last_resort_i(u_picker.last_resort),
    .plane_sets_i(qp_context.plane_sets),
    .loss_score_i(plane_health.loss_score),
    .countdown_i(plane_health.countdown),
    .reply_sent_i(sent && (reply_ready_o || ack_ready_o || endpoint_frame_ready)),
    .active_rows_i(qp_context.active_rows),
    .usable_below_i(allowed & ~bad & ~(32'hFFFFFFFF << row_q)),
    .proved_i(scorer_writes && prove),
    .bulk_writing_i(u_generator.ev_q != '0),
    .command_valid_i,
    .scored_i(scorer_writes),
    .score_i(scorer_health.score),
    .spared_i(u_path_scorer.action == mrc_codes_pkg::ScoreActionSpared),
    .max_active_evs_i(u_path_scorer.count_busy ? u_path_scorer.active_ev_count : ev_count),
    .min_active_i(qp_context.min_active),
    .pop_without_entry_i(|(
        {staged_ready_o, arrival_ready_o, reply_ready_o, ack_ready_o, endpoint_frame_ready} &
        ~{staged_valid_i, arrival_valid_i, reply_valid_i, ack_valid_i, endpoint_frame_valid}))
);
