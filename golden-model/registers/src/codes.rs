// Generated from the TOML in rtl/registers by `make registers`. Do not edit.

use crate::Code;

codes! {
    /// What a command does.
    Operation, None, {
        /// Clears a slot, or makes the next one. Work still queued gets no completion.
        QpReset = 1 "QP_RESET",
        /// RESET to INIT.
        QpInit = 2 "QP_INIT",
        /// INIT to RTR.
        QpRtr = 3 "QP_RTR",
        /// RTR to RTS.
        QpRts = 4 "QP_RTS",
        /// Stops the QP and flushes its work.
        QpError = 5 "QP_ERROR",
        /// Takes QP_MPR_DEST, QP_PENALTY, QP_RESTORE_CWND and QP_BUSY again.
        QpUpdate = 6 "QP_UPDATE",
        /// Reads the state into QP_STATE.
        QpQuery = 7 "QP_QUERY",
        /// Sizes a profile, with no EV denied.
        ProfileSet = 16 "PROFILE_SET",
        /// Writes an EV of a profile.
        EvSet = 17 "EV_SET",
        /// Takes an EV of a profile out of use.
        EvDeny = 18 "EV_DENY",
        /// Undoes EV_DENY.
        EvAllow = 19 "EV_ALLOW",
        /// Reads an EV of a QP into EV_STATE and EV_SCORE.
        EvQuery = 20 "EV_QUERY",
        /// Gives every EV of a profile the values of the EV_SET operands.
        ProfileFill = 21 "PROFILE_FILL",
        /// As PROFILE_FILL, with UDP ports and flow labels that the NIC picks.
        ProfileAuto = 22 "PROFILE_AUTO",
        /// Generates one field of every EV of a profile.
        ProfileField = 23 "PROFILE_FIELD",
        /// Takes the planes of DENIED_PORTS out of use, and the others back.
        PortDeny = 24 "PORT_DENY",
        /// Sends an EV probe to the peer of a QP, on EV_INDEX.
        EvProbe = 25 "EV_PROBE",
        /// Gives a plane its Ethernet addresses, at any time (MRC 11.5).
        PortSet = 26 "PORT_SET",
        /// Registers a region, or replaces the one that has its key.
        RegionSet = 32 "REGION_SET",
        /// Removes the region that has REGION_KEY, if there is one.
        RegionClear = 33 "REGION_CLEAR",
    }
}

codes! {
    /// How a command ended.
    CommandStatus, None, {
        /// The command was carried out.
        Ok = 0 "OK",
        /// ENABLE is 0.
        Disabled = 1 "DISABLED",
        /// The operation is unknown.
        BadCommand = 2 "BAD_COMMAND",
        /// There is no such slot, profile or plane.
        BadIndex = 3 "BAD_INDEX",
        /// The QP is in the wrong state.
        BadState = 4 "BAD_STATE",
        /// An operand is out of range.
        BadOperand = 5 "BAD_OPERAND",
        /// Another region's key equals REGION_KEY modulo REGIONS.
        KeyCollision = 6 "KEY_COLLISION",
    }
}

codes! {
    /// The state of a QP, numbered as in verbs.
    QpState, None, {
        /// Cleared.
        Reset = 0 "RESET",
        /// Takes receives.
        Init = 1 "INIT",
        /// Takes receives, and requests from its peer.
        Rtr = 2 "RTR",
        /// Sends and receives.
        Rts = 3 "RTS",
        /// Stopped; work is flushed.
        Error = 6 "ERROR",
    }
}

codes! {
    /// The state of an EV (EV-11).
    EvState, None, {
        /// In use.
        Good = 0 "GOOD",
        /// Passed over on its next turn, or while its plane is quarantined.
        Skip = 1 "SKIP",
        /// Out of use until a probe is answered.
        AssumedBad = 2 "ASSUMED_BAD",
        /// Taken out of use by software.
        Denied = 3 "DENIED",
    }
}

codes! {
    /// How feedback steers the EVs.
    SprayMode, None, {
        /// An EV is skipped in proportion to its score.
        Score = 0 "SCORE",
        /// A mark or trim costs one turn.
        SkipOnce = 1 "SKIP_ONCE",
        /// Feedback is ignored.
        Blind = 2 "BLIND",
    }
}

codes! {
    /// The headers before the BTH.
    Envelope, None, {
        /// IPv4 and UDP.
        Ipv4 = 0 "IPV4",
        /// IPv6 and UDP.
        Ipv6 = 1 "IPV6",
        /// An outer IPv6 header, then IPv6 and UDP.
        Srv6 = 2 "SRV6",
        /// SRV6, with an SRH that extends the path.
        Srv6Srh = 3 "SRV6_SRH",
        /// SRV6, with an SRH that keeps a copy of the path.
        Srv6SrhCopy = 4 "SRV6_SRH_COPY",
    }
}

codes! {
    /// The payload of a full packet, numbered as in verbs.
    Pmtu, None, {
        /// 256 bytes.
        Bytes256 = 1 "BYTES_256",
        /// 512 bytes.
        Bytes512 = 2 "BYTES_512",
        /// 1024 bytes.
        Bytes1024 = 3 "BYTES_1024",
        /// 2048 bytes.
        Bytes2048 = 4 "BYTES_2048",
        /// 4096 bytes.
        Bytes4096 = 5 "BYTES_4096",
    }
}

codes! {
    /// Whether a responder turns new packets away.
    Busy, None, {
        /// New packets are accepted.
        No = 0 "NO",
        /// New packets get a NO_BITMAP NACK.
        NoBitmap = 1 "NO_BITMAP",
        /// New packets get a NO_RESOURCE NACK.
        NoResource = 2 "NO_RESOURCE",
    }
}

codes! {
    /// Which half of a QP's entropy words is the UDP port.
    QpEntropyOrder, None, {
        /// As ENTROPY_SWAP says.
        AsNic = 0 "AS_NIC",
        /// The upper half.
        PortHigh = 1 "PORT_HIGH",
        /// The lower half.
        PortLow = 2 "PORT_LOW",
    }
}

codes! {
    /// Which bit of a QP's port masks is plane 0.
    QpPortNumbering, None, {
        /// As PORTS_FROM_ZERO says.
        AsNic = 0 "AS_NIC",
        /// Bit 1.
        FromOne = 1 "FROM_ONE",
        /// Bit 0.
        FromZero = 2 "FROM_ZERO",
    }
}

codes! {
    /// The part of an EV that holds a generated field.
    FieldTarget, None, {
        /// The UDP port above the flow label, 32 bits.
        Entropy = 0 "ENTROPY",
        /// The bits for the outer destination.
        Usid = 1 "USID",
        /// The bits for the SRH segment.
        Segment = 2 "SEGMENT",
    }
}

codes! {
    /// How the values of a generated field are picked.
    FieldSource, None, {
        /// At random.
        Random = 0 "RANDOM",
        /// In turn, within each plane.
        Row = 1 "ROW",
        /// By plane.
        Plane = 2 "PLANE",
    }
}

codes! {
    /// The kind of a work request, and of its completion.
    WorkOpcode, None, {
        /// RDMA Write.
        Write = 0 "WRITE",
        /// RDMA Write with an immediate.
        WriteImm = 1 "WRITE_IMM",
        /// A receive, for a WriteIMM to use up.
        Receive = 2 "RECEIVE",
    }
}

codes! {
    /// Whether a work request was taken.
    PostStatus, None, {
        /// The request is queued.
        Accepted = 0 "ACCEPTED",
        /// The work queue is full.
        Full = 1 "FULL",
        /// The QP does not take such work in its present state.
        BadState = 2 "BAD_STATE",
        /// There is no such QP.
        BadQp = 3 "BAD_QP",
        /// The opcode is unknown.
        BadOpcode = 4 "BAD_OPCODE",
    }
}

codes! {
    /// How a work request ended, numbered as in verbs.
    CompletionStatus, None, {
        /// The request was carried out.
        Success = 0 "SUCCESS",
        /// The message is longer than 1 GiB.
        LocLenErr = 1 "LOC_LEN_ERR",
        /// A WriteIMM on a QP that allows none.
        LocQpOpErr = 2 "LOC_QP_OP_ERR",
        /// A bad local key, domain or range, or a failed memory read.
        LocProtErr = 4 "LOC_PROT_ERR",
        /// The QP was in ERROR.
        WrFlushErr = 5 "WR_FLUSH_ERR",
        /// The peer found the request invalid.
        RemInvReqErr = 9 "REM_INV_REQ_ERR",
        /// The peer refused the key, its domain or the range.
        RemAccessErr = 10 "REM_ACCESS_ERR",
        /// The peer could not carry out the request.
        RemOpErr = 11 "REM_OP_ERR",
        /// The retries were exhausted.
        RetryExcErr = 12 "RETRY_EXC_ERR",
    }
}

codes! {
    /// An asynchronous event. QP events are numbered as in verbs.
    EventKind, None, {
        /// The QP failed, for a cause other than QP_REQ_ERR or QP_ACCESS_ERR.
        QpFatal = 1 "QP_FATAL",
        /// The peer sent an invalid request.
        QpReqErr = 2 "QP_REQ_ERR",
        /// The peer violated a key, a permission or a bound.
        QpAccessErr = 3 "QP_ACCESS_ERR",
        /// An EV is assumed bad.
        EvBad = 32 "EV_BAD",
        /// A bad EV is back in use.
        EvGood = 33 "EV_GOOD",
        /// A peer announced its ports; data is the mask.
        PeerPorts = 34 "PEER_PORTS",
        /// An EV probe was answered; ev is the arrival plane, and data the id above the round trip in ticks.
        EndpointResponse = 35 "ENDPOINT_RESPONSE",
        /// Under Dynamic MPR, a SACK had an mpr of 0. The QP keeps its window, and says so once.
        PeerMprZero = 36 "PEER_MPR_ZERO",
    }
}

codes! {
    /// What the parser made of a frame.
    RxVerdict, Some(0x800), {
        /// Passed to the responder.
        Request = 0 "REQUEST",
        /// Passed to the requester.
        Feedback = 1 "FEEDBACK",
        /// The NIC was not enabled.
        Disabled = 2 "DISABLED",
        /// The MAC flagged the frame.
        BadFrame = 3 "BAD_FRAME",
        /// Longer than 4608 bytes.
        Oversize = 4 "OVERSIZE",
        /// Another protocol, or a runt.
        NotMrc = 5 "NOT_MRC",
        /// For another address or UDP port, or with SRv6 segments left.
        NotOurs = 6 "NOT_OURS",
        /// The iCRC is wrong or missing.
        BadIcrc = 7 "BAD_ICRC",
        /// The headers do not fit the opcode or the length.
        Malformed = 8 "MALFORMED",
        /// An endpoint operation.
        Endpoint = 9 "ENDPOINT",
        /// For a QP that does not exist.
        UnknownQp = 10 "UNKNOWN_QP",
        /// Dropped, as a queue was full.
        Overflow = 11 "OVERFLOW",
        /// Not from the QP's peer, or from an address that cannot be answered.
        WrongSource = 12 "WRONG_SOURCE",
        /// Another service's opcode, or a response to a Read or an Atomic.
        WrongOpcode = 13 "WRONG_OPCODE",
        /// The IPv4 header checksum is wrong.
        BadChecksum = 14 "BAD_CHECKSUM",
        /// For a QP that has had no QP_RTR since its reset.
        NotConnected = 15 "NOT_CONNECTED",
    }
}

codes! {
    /// What the responder made of a request.
    RequestVerdict, Some(0x880), {
        /// Received, with no hole below it.
        InOrder = 0 "IN_ORDER",
        /// Received above a hole.
        OutOfOrder = 1 "OUT_OF_ORDER",
        /// Received before.
        Duplicate = 2 "DUPLICATE",
        /// Too far ahead.
        BeyondWindow = 3 "BEYOND_WINDOW",
        /// Trimmed by a switch.
        Trimmed = 4 "TRIMMED",
        /// A reliability probe.
        Probe = 5 "PROBE",
        /// The QP was not receiving.
        NotReady = 6 "NOT_READY",
        /// The P_Key does not match.
        BadPkey = 7 "BAD_PKEY",
        /// The RX buffer was full.
        NoBuffer = 8 "NO_BUFFER",
        /// Failed a length, key or bounds check.
        Refused = 9 "REFUSED",
        /// Turned away by QP_BUSY.
        Busy = 10 "BUSY",
    }
}

codes! {
    /// How the reorder buffer answered a request.
    ReplyAction, Some(0x900), {
        /// With no SACK.
        Quiet = 0 "QUIET",
        /// With a SACK.
        Sack = 1 "SACK",
        /// With a NAK.
        Nak = 2 "NAK",
    }
}

codes! {
    /// Why the responder sent a NACK.
    StubReason, Some(0x980), {
        /// Trimmed by a switch.
        Trimmed = 0 "TRIMMED",
        /// Trimmed by the last switch.
        TrimmedLasthop = 1 "TRIMMED_LASTHOP",
        /// The RX buffer was full.
        NoPktBuffer = 2 "NO_PKT_BUFFER",
        /// Beyond the window.
        PsnOorWindow = 3 "PSN_OOR_WINDOW",
        /// QP_BUSY was NO_BITMAP.
        NoBitmap = 4 "NO_BITMAP",
        /// QP_BUSY was NO_RESOURCE.
        NoResource = 5 "NO_RESOURCE",
    }
}

codes! {
    /// What the requester did.
    RequesterAction, Some(0xa00), {
        /// Queued a work request.
        Posted = 0 "POSTED",
        /// Refused a work request.
        Refused = 1 "REFUSED",
        /// Issued a packet for the first time.
        New = 2 "NEW",
        /// Issued a packet again.
        Resend = 3 "RESEND",
        /// ACK retry: resent a packet to replace a lost ACK.
        Nudge = 4 "NUDGE",
        /// Learnt that a packet had left.
        Sent = 5 "SENT",
        /// Took back a packet that had no usable EV.
        PutBack = 6 "PUT_BACK",
        /// Took a SACK.
        Sack = 7 "SACK",
        /// Took an ACK.
        Ack = 8 "ACK",
        /// Took a NAK.
        Nak = 9 "NAK",
        /// Ignored feedback.
        Ignored = 10 "IGNORED",
        /// Timed a packet out.
        Timeout = 11 "TIMEOUT",
        /// Declared an overtaken packet lost.
        FastLoss = 12 "FAST_LOSS",
        /// Timed out with no retry left.
        GaveUp = 13 "GAVE_UP",
        /// Met a local error.
        Failed = 14 "FAILED",
        /// Retired a work request.
        Completed = 15 "COMPLETED",
    }
}

codes! {
    /// What the requester made of a NACK.
    NackVerdict, Some(0xa80), {
        /// Resends a trimmed packet.
        Trimmed = 0 "TRIMMED",
        /// Resends a packet trimmed by the last switch.
        TrimmedLasthop = 1 "TRIMMED_LASTHOP",
        /// Resends for another reason.
        Retry = 2 "RETRY",
        /// The NACK concerns no packet in flight.
        Stale = 3 "STALE",
        /// The NACK's reason is unknown.
        Reserved = 4 "RESERVED",
        /// The NACK fails the QP.
        Fatal = 5 "FATAL",
        /// No retry was left.
        GaveUp = 6 "GAVE_UP",
    }
}

codes! {
    /// What the sprayer did.
    SprayAction, Some(0xb00), {
        /// Sent a data packet.
        Data = 0 "DATA",
        /// Sent a SACK, NACK, ACK or endpoint frame.
        Control = 1 "CONTROL",
        /// Sent a probe.
        Probe = 2 "PROBE",
        /// Passed over an EV.
        Skipped = 3 "SKIPPED",
        /// Found no usable EV for a data packet.
        PutBack = 4 "PUT_BACK",
        /// Dropped a frame that could no longer be sent.
        Dropped = 5 "DROPPED",
        /// Sent a reverse-path probe.
        Scout = 6 "SCOUT",
    }
}

codes! {
    /// What the path scorer did.
    ScoreAction, Some(0xb80), {
        /// Took an unmarked SACK.
        Clean = 0 "CLEAN",
        /// Took an ECN mark.
        Marked = 1 "MARKED",
        /// Took a trim.
        Trimmed = 2 "TRIMMED",
        /// Set an EV to ASSUMED_BAD.
        Demoted = 3 "DEMOTED",
        /// Kept a suspect EV, to keep QP_MIN_ACTIVE in use.
        Spared = 4 "SPARED",
        /// Brought an EV back.
        Restored = 5 "RESTORED",
        /// Found a reverse path.
        Scouted = 6 "SCOUTED",
        /// Held a loss against a plane whose EVs are all bad.
        Blamed = 7 "BLAMED",
    }
}

codes! {
    /// What NSCC did with a sample.
    CongestionAction, Some(0xc00), {
        /// Neither increased nor decreased.
        Hold = 0 "HOLD",
        /// Increased, as delay was below the target.
        ProportionalIncrease = 1 "PROPORTIONAL_INCREASE",
        /// Increased at once, as there was no delay.
        FastIncrease = 2 "FAST_INCREASE",
        /// Increased a little, as there was delay but no mark.
        FairIncrease = 3 "FAIR_INCREASE",
        /// Decreased, as there was delay and a mark.
        Decrease = 4 "DECREASE",
        /// Left the sample to quick adapt.
        QuickAdapt = 5 "QUICK_ADAPT",
        /// Cut the window by a trimmed packet.
        Trim = 6 "TRIM",
        /// Took a NACK that was not for a trim.
        Nack = 7 "NACK",
        /// Cut the window by a lost packet.
        Loss = 8 "LOSS",
    }
}

codes! {
    /// What the endpoint block did.
    EndpointAction, Some(0xc80), {
        /// Began an EV probe.
        Probed = 0 "PROBED",
        /// Began a port status update.
        Announced = 1 "ANNOUNCED",
        /// Answered a request by the route of a QP.
        Answered = 2 "ANSWERED",
        /// Answered a request from a node with no QP here.
        AnsweredDirectly = 3 "ANSWERED_DIRECTLY",
        /// Could not answer, as the arrival plane was down.
        Unanswered = 4 "UNANSWERED",
        /// Took a response.
        Response = 5 "RESPONSE",
    }
}
