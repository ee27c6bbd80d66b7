// Generated from the TOML in rtl/registers by `make registers`. Do not edit.

package mrc_codes_pkg;

  // What a command does.
  typedef enum logic [7:0] {
    OperationQpReset = 8'd1,
    OperationQpInit = 8'd2,
    OperationQpRtr = 8'd3,
    OperationQpRts = 8'd4,
    OperationQpError = 8'd5,
    OperationQpUpdate = 8'd6,
    OperationQpQuery = 8'd7,
    OperationProfileSet = 8'd16,
    OperationEvSet = 8'd17,
    OperationEvDeny = 8'd18,
    OperationEvAllow = 8'd19,
    OperationEvQuery = 8'd20,
    OperationProfileFill = 8'd21,
    OperationProfileAuto = 8'd22,
    OperationProfileField = 8'd23,
    OperationPortDeny = 8'd24,
    OperationEvProbe = 8'd25,
    OperationPortSet = 8'd26,
    OperationRegionSet = 8'd32,
    OperationRegionClear = 8'd33
  } operation_e;

  // How a command ended.
  typedef enum logic [2:0] {
    CommandStatusOk = 3'd0,
    CommandStatusDisabled = 3'd1,
    CommandStatusBadCommand = 3'd2,
    CommandStatusBadIndex = 3'd3,
    CommandStatusBadState = 3'd4,
    CommandStatusBadOperand = 3'd5,
    CommandStatusKeyCollision = 3'd6
  } command_status_e;

  // The state of a QP, numbered as in verbs.
  typedef enum logic [2:0] {
    QpStateReset = 3'd0,
    QpStateInit = 3'd1,
    QpStateRtr = 3'd2,
    QpStateRts = 3'd3,
    QpStateError = 3'd6
  } qp_state_e;

  // The state of an EV (EV-11).
  typedef enum logic [1:0] {
    EvStateGood = 2'd0,
    EvStateSkip = 2'd1,
    EvStateAssumedBad = 2'd2,
    EvStateDenied = 2'd3
  } ev_state_e;

  // How feedback steers the EVs.
  typedef enum logic [1:0] {
    SprayModeScore = 2'd0,
    SprayModeSkipOnce = 2'd1,
    SprayModeBlind = 2'd2
  } spray_mode_e;

  // The headers before the BTH.
  typedef enum logic [2:0] {
    EnvelopeIpv4 = 3'd0,
    EnvelopeIpv6 = 3'd1,
    EnvelopeSrv6 = 3'd2,
    EnvelopeSrv6Srh = 3'd3,
    EnvelopeSrv6SrhCopy = 3'd4
  } envelope_e;

  // The payload of a full packet, numbered as in verbs.
  typedef enum logic [2:0] {
    PmtuBytes256 = 3'd1,
    PmtuBytes512 = 3'd2,
    PmtuBytes1024 = 3'd3,
    PmtuBytes2048 = 3'd4,
    PmtuBytes4096 = 3'd5
  } pmtu_e;

  // Whether a responder turns new packets away.
  typedef enum logic [1:0] {
    BusyNo = 2'd0,
    BusyNoBitmap = 2'd1,
    BusyNoResource = 2'd2
  } busy_e;

  // Which half of a QP's entropy words is the UDP port (A-16).
  typedef enum logic [1:0] {
    QpEntropyOrderAsNic = 2'd0,
    QpEntropyOrderPortHigh = 2'd1,
    QpEntropyOrderPortLow = 2'd2
  } qp_entropy_order_e;

  // Which bit of a QP's port masks is plane 0 (A-20).
  typedef enum logic [1:0] {
    QpPortNumberingAsNic = 2'd0,
    QpPortNumberingFromOne = 2'd1,
    QpPortNumberingFromZero = 2'd2
  } qp_port_numbering_e;

  // The part of an EV that holds a generated field.
  typedef enum logic [1:0] {
    FieldTargetEntropy = 2'd0,
    FieldTargetUsid = 2'd1,
    FieldTargetSegment = 2'd2
  } field_target_e;

  // How the values of a generated field are picked.
  typedef enum logic [1:0] {
    FieldSourceRandom = 2'd0,
    FieldSourceRow = 2'd1,
    FieldSourcePlane = 2'd2
  } field_source_e;

  // The kind of a work request, and of its completion.
  typedef enum logic [1:0] {
    WorkOpcodeWrite = 2'd0,
    WorkOpcodeWriteImm = 2'd1,
    WorkOpcodeReceive = 2'd2
  } work_opcode_e;

  // Whether a work request was taken.
  typedef enum logic [2:0] {
    PostStatusAccepted = 3'd0,
    PostStatusFull = 3'd1,
    PostStatusBadState = 3'd2,
    PostStatusBadQp = 3'd3,
    PostStatusBadOpcode = 3'd4
  } post_status_e;

  // How a work request ended, numbered as in verbs.
  typedef enum logic [4:0] {
    CompletionStatusSuccess = 5'd0,
    CompletionStatusLocLenErr = 5'd1,
    CompletionStatusLocQpOpErr = 5'd2,
    CompletionStatusLocProtErr = 5'd4,
    CompletionStatusWrFlushErr = 5'd5,
    CompletionStatusRemInvReqErr = 5'd9,
    CompletionStatusRemAccessErr = 5'd10,
    CompletionStatusRemOpErr = 5'd11,
    CompletionStatusRetryExcErr = 5'd12
  } completion_status_e;

  // An asynchronous event. QP events are numbered as in verbs.
  typedef enum logic [5:0] {
    EventKindQpFatal = 6'd1,
    EventKindQpReqErr = 6'd2,
    EventKindQpAccessErr = 6'd3,
    EventKindEvBad = 6'd32,
    EventKindEvGood = 6'd33,
    EventKindPeerPorts = 6'd34,
    EventKindEndpointResponse = 6'd35,
    EventKindPeerMprZero = 6'd36
  } event_kind_e;

  // What the parser made of a frame.
  typedef enum logic [3:0] {
    RxVerdictRequest = 4'd0,
    RxVerdictFeedback = 4'd1,
    RxVerdictDisabled = 4'd2,
    RxVerdictBadFrame = 4'd3,
    RxVerdictOversize = 4'd4,
    RxVerdictNotMrc = 4'd5,
    RxVerdictNotOurs = 4'd6,
    RxVerdictBadIcrc = 4'd7,
    RxVerdictMalformed = 4'd8,
    RxVerdictEndpoint = 4'd9,
    RxVerdictUnknownQp = 4'd10,
    RxVerdictOverflow = 4'd11,
    RxVerdictWrongSource = 4'd12,
    RxVerdictWrongOpcode = 4'd13,
    RxVerdictBadChecksum = 4'd14,
    RxVerdictNotConnected = 4'd15
  } rx_verdict_e;

  // What the responder made of a request.
  typedef enum logic [3:0] {
    RequestVerdictInOrder = 4'd0,
    RequestVerdictOutOfOrder = 4'd1,
    RequestVerdictDuplicate = 4'd2,
    RequestVerdictBeyondWindow = 4'd3,
    RequestVerdictTrimmed = 4'd4,
    RequestVerdictProbe = 4'd5,
    RequestVerdictNotReady = 4'd6,
    RequestVerdictBadPkey = 4'd7,
    RequestVerdictNoBuffer = 4'd8,
    RequestVerdictRefused = 4'd9,
    RequestVerdictBusy = 4'd10
  } request_verdict_e;

  // How the reorder buffer answered a request.
  typedef enum logic [1:0] {
    ReplyActionQuiet = 2'd0,
    ReplyActionSack = 2'd1,
    ReplyActionNak = 2'd2
  } reply_action_e;

  // Why the responder sent a NACK.
  typedef enum logic [2:0] {
    StubReasonTrimmed = 3'd0,
    StubReasonTrimmedLasthop = 3'd1,
    StubReasonNoPktBuffer = 3'd2,
    StubReasonPsnOorWindow = 3'd3,
    StubReasonNoBitmap = 3'd4,
    StubReasonNoResource = 3'd5
  } stub_reason_e;

  // What the requester did.
  typedef enum logic [3:0] {
    RequesterActionPosted = 4'd0,
    RequesterActionRefused = 4'd1,
    RequesterActionNew = 4'd2,
    RequesterActionResend = 4'd3,
    RequesterActionNudge = 4'd4,
    RequesterActionSent = 4'd5,
    RequesterActionPutBack = 4'd6,
    RequesterActionSack = 4'd7,
    RequesterActionAck = 4'd8,
    RequesterActionNak = 4'd9,
    RequesterActionIgnored = 4'd10,
    RequesterActionTimeout = 4'd11,
    RequesterActionFastLoss = 4'd12,
    RequesterActionGaveUp = 4'd13,
    RequesterActionFailed = 4'd14,
    RequesterActionCompleted = 4'd15
  } requester_action_e;

  // What the requester made of a NACK.
  typedef enum logic [2:0] {
    NackVerdictTrimmed = 3'd0,
    NackVerdictTrimmedLasthop = 3'd1,
    NackVerdictRetry = 3'd2,
    NackVerdictStale = 3'd3,
    NackVerdictReserved = 3'd4,
    NackVerdictFatal = 3'd5,
    NackVerdictGaveUp = 3'd6
  } nack_verdict_e;

  // What the sprayer did.
  typedef enum logic [2:0] {
    SprayActionData = 3'd0,
    SprayActionControl = 3'd1,
    SprayActionProbe = 3'd2,
    SprayActionSkipped = 3'd3,
    SprayActionPutBack = 3'd4,
    SprayActionDropped = 3'd5,
    SprayActionScout = 3'd6
  } spray_action_e;

  // What the path scorer did.
  typedef enum logic [2:0] {
    ScoreActionClean = 3'd0,
    ScoreActionMarked = 3'd1,
    ScoreActionTrimmed = 3'd2,
    ScoreActionDemoted = 3'd3,
    ScoreActionSpared = 3'd4,
    ScoreActionRestored = 3'd5,
    ScoreActionScouted = 3'd6,
    ScoreActionBlamed = 3'd7
  } score_action_e;

  // What NSCC did with a sample.
  typedef enum logic [3:0] {
    CongestionActionHold = 4'd0,
    CongestionActionProportionalIncrease = 4'd1,
    CongestionActionFastIncrease = 4'd2,
    CongestionActionFairIncrease = 4'd3,
    CongestionActionDecrease = 4'd4,
    CongestionActionQuickAdapt = 4'd5,
    CongestionActionTrim = 4'd6,
    CongestionActionNack = 4'd7,
    CongestionActionLoss = 4'd8
  } congestion_action_e;

  // What the endpoint block did.
  typedef enum logic [2:0] {
    EndpointActionProbed = 3'd0,
    EndpointActionAnnounced = 3'd1,
    EndpointActionAnswered = 3'd2,
    EndpointActionAnsweredDirectly = 3'd3,
    EndpointActionUnanswered = 3'd4,
    EndpointActionResponse = 3'd5
  } endpoint_action_e;

endpackage
