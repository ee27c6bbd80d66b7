//! The work requests of a QP, from posting to completion.

use std::collections::VecDeque;

use super::message::Message;

/// Names a message for as long as it is queued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MessageId(u32);

/// Messages in the order of posting: first those with every packet issued, then the unsent.
#[derive(Clone, Debug)]
pub(super) struct SendQueue {
    messages: VecDeque<Message>,
    depth: usize,
    head: MessageId,
    issued: usize,
}

impl SendQueue {
    pub fn new(depth: usize) -> Self {
        Self {
            messages: VecDeque::with_capacity(depth),
            depth,
            head: MessageId(0),
            issued: 0,
        }
    }

    pub fn clear(&mut self) {
        self.messages.clear();
        self.issued = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn count(&self) -> usize {
        self.messages.len()
    }

    /// How many messages have packets still to issue.
    pub fn unsent_count(&self) -> usize {
        self.messages.len() - self.issued
    }

    pub fn is_full(&self) -> bool {
        self.messages.len() == self.depth
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push_back(message);
    }

    pub fn get(&self, id: MessageId) -> Option<&Message> {
        self.messages.get(id.0.wrapping_sub(self.head.0) as usize)
    }

    pub fn head_id(&self) -> MessageId {
        self.head
    }

    /// The oldest message, if all its packets have been issued.
    pub fn issued_head(&self) -> Option<&Message> {
        self.messages.front().filter(|_| self.issued > 0)
    }

    /// The first message with packets still to issue.
    pub fn unsent(&self) -> Option<(MessageId, &Message)> {
        Some((
            MessageId(self.head.0.wrapping_add(self.issued as u32)),
            self.messages.get(self.issued)?,
        ))
    }

    /// Notes that the last packet of [`SendQueue::unsent`] has been issued.
    pub fn finish_unsent(&mut self) {
        self.issued += 1;
    }

    pub fn pop(&mut self) -> Option<Message> {
        let message = self.messages.pop_front()?;
        self.head.0 = self.head.0.wrapping_add(1);
        self.issued = self.issued.saturating_sub(1);
        Some(message)
    }
}
