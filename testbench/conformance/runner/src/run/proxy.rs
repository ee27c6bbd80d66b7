//! Lets a script stop at each request to its device, and go on once it has the reply.
//!
//! A script is an `async` function that is polled by hand: there is no executor and no thread.

use std::future::poll_fn;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::{Connection, Device, Fault, Observation, QpSetup, Region, Reply, Request};

#[derive(Default)]
struct Mailbox {
    now: Duration,
    request: Option<Request>,
    reply: Option<Result<Reply, Fault>>,
}

/// A script's handle on the device. Each method pauses the script until the caller has made the
/// [`Device`] call of the same name.
#[derive(Clone, Default)]
pub(super) struct DeviceProxy(Arc<Mutex<Mailbox>>);

impl DeviceProxy {
    pub fn now(&self) -> Duration {
        self.mailbox().now
    }

    pub async fn set_up(&self, qp: &QpSetup) -> Result<Connection, Fault> {
        match self.ask(Request::SetUp(qp.clone())).await? {
            Reply::Connected(connection) => Ok(connection),
            _ => Err(mismatch("Connected")),
        }
    }

    pub async fn register(&self, region: Region) -> Result<Region, Fault> {
        match self.ask(Request::Register(region)).await? {
            Reply::Registered(granted) => Ok(granted),
            _ => Err(mismatch("Registered")),
        }
    }

    pub async fn read_memory(&self, address: u64, length: usize) -> Result<Vec<u8>, Fault> {
        match self.ask(Request::ReadMemory { address, length }).await? {
            Reply::Memory(bytes) if bytes.len() == length => Ok(bytes),
            Reply::Memory(bytes) => Err(Fault(format!(
                "a read of {length} bytes gave {}",
                bytes.len()
            ))),
            _ => Err(mismatch("Memory")),
        }
    }

    pub async fn advance(&self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        match self.ask(Request::Advance { deadline }).await? {
            Reply::Observed(observation) => Ok(observation),
            _ => Err(mismatch("Observed")),
        }
    }

    /// Makes a request whose reply says only that it was carried out.
    pub async fn perform(&self, request: Request) -> Result<(), Fault> {
        match self.ask(request).await? {
            Reply::Done => Ok(()),
            _ => Err(mismatch("Done")),
        }
    }

    async fn ask(&self, request: Request) -> Result<Reply, Fault> {
        self.mailbox().request = Some(request);
        poll_fn(|_| (self.mailbox().reply.take()).map_or(Poll::Pending, Poll::Ready)).await
    }

    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn mismatch(wanted: &str) -> Fault {
    Fault(format!("the bench must answer with `Reply::{wanted}`"))
}

/// A script that can be paused and resumed, and whose result is a `T`.
pub(super) struct Coroutine<'a, T> {
    body: Pin<Box<dyn Future<Output = T> + Send + 'a>>,
    device: DeviceProxy,
}

impl<'a, T> Coroutine<'a, T> {
    pub fn new<F>(now: Duration, body: impl FnOnce(DeviceProxy) -> F) -> Self
    where
        F: Future<Output = T> + Send + 'a,
    {
        let device = DeviceProxy::default();
        device.mailbox().now = now;
        Self {
            body: Box::pin(body(device.clone())),
            device,
        }
    }

    /// Runs up to the next request, or to the end.
    pub fn proceed(&mut self) -> ControlFlow<T, Request> {
        let context = &mut Context::from_waker(Waker::noop());
        match self.body.as_mut().poll(context) {
            Poll::Ready(result) => ControlFlow::Break(result),
            Poll::Pending => {
                let request = self.device.mailbox().request.take();
                ControlFlow::Continue(request.expect("a script waits only for its bench"))
            }
        }
    }

    pub fn answer(&mut self, now: Duration, reply: Result<Reply, Fault>) {
        let mut mailbox = self.device.mailbox();
        (mailbox.now, mailbox.reply) = (now, Some(reply));
    }

    /// Runs to the end on a device whose calls block.
    pub fn play_on(mut self, device: &mut dyn Device) -> T {
        loop {
            match self.proceed() {
                ControlFlow::Break(result) => return result,
                ControlFlow::Continue(request) => {
                    let reply = request.ask(device);
                    self.answer(device.now(), reply);
                }
            }
        }
    }
}
