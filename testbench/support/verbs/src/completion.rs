//! What a NIC tells its host: completions, and the events of a QP that fails.

/// The outcome of a work request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The queue that the request was posted to.
    pub queue: Queue,
    /// The host's id for the request.
    pub wr_id: u64,
    /// How the request ended.
    pub status: Status,
    /// For a receive that succeeded, the length of the WriteIMM in bytes.
    pub byte_len: u32,
    /// For a receive that succeeded, the immediate; otherwise `None`.
    pub immediate: Option<u32>,
}

/// The two work queues of a QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// The queue of writes.
    Send,
    /// The queue of receives.
    Receive,
}

/// A completion status: the value of verbs' `enum ibv_wc_status`, such as 0 for `SUCCESS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u8);

macro_rules! statuses {
    ($($name:ident = $code:literal,)*) => {
        impl Status {
            $(
                #[doc = concat!("`IBV_WC_", stringify!($name), "`.")]
                pub const $name: Self = Self($code);
            )*

            /// The name and value of each status that a write can end with.
            pub const NAMES: &[(&str, u8)] = &[$((stringify!($name), $code)),*];
        }
    };
}

statuses! {
    SUCCESS = 0,
    LOC_LEN_ERR = 1,
    LOC_QP_OP_ERR = 2,
    LOC_PROT_ERR = 4,
    WR_FLUSH_ERR = 5,
    BAD_RESP_ERR = 7,
    LOC_ACCESS_ERR = 8,
    REM_INV_REQ_ERR = 9,
    REM_ACCESS_ERR = 10,
    REM_OP_ERR = 11,
    RETRY_EXC_ERR = 12,
    GENERAL_ERR = 21,
}

/// Why a QP went to ERROR, numbered as verbs' `enum ibv_event_type` (QP-4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QpEvent {
    /// `QP_FATAL`: any cause but an invalid request or an access error.
    Fatal = 1,
    /// `QP_REQ_ERR`: the peer sent an invalid request.
    InvalidRequest = 2,
    /// `QP_ACCESS_ERR`: the peer broke a key, a permission or a bound.
    AccessError = 3,
}
