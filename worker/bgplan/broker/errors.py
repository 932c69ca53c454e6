"""What can go wrong with the broker, by what the caller should do about it."""

import asyncio
import ssl

from aiormq import exceptions

from bgplan.certificates import how_to_mend


class BrokerError(Exception):
    """Its text names the cause, and holds neither a password nor a message's body."""


class BrokerAway(BrokerError):
    """The connection is gone or could not be made. Time may mend it."""


class Misconfigured(BrokerError):
    """The broker refuses our credentials or topology. Only an operator can mend it."""


class Missing(BrokerError):
    """A queue or an exchange does not exist."""


class QueueFull(BrokerError):
    """The broker did not confirm a message, as when its queue is at a length limit."""


class MessageTooLarge(BrokerError):
    """The message is over this broker's max_message_size."""


def translated(error: BaseException) -> BaseException:
    """The BrokerError for a client library's exception. Anything else is a bug, and comes back as it is."""
    match error:
        # The text of these two holds the whole message.
        case exceptions.PublishError():
            return Missing("the queue does not exist")
        case exceptions.DeliveryError():
            return QueueFull("the queue is full or unavailable")
        case exceptions.ChannelNotFoundEntity():
            return Missing(_text(error))
        case exceptions.ChannelPreconditionFailed() if "message size" in _text(error):
            return MessageTooLarge(_text(error))
        case exceptions.ChannelPreconditionFailed() | exceptions.ChannelAccessRefused():
            return Misconfigured(_text(error))
        case exceptions.AMQPError() | OSError() | EOFError() | asyncio.CancelledError():
            return _connection_error(error)
    # aiormq fails whatever is pending with a bare Exception when it closes for no stated reason, and both libraries
    # refuse a new call with a RuntimeError between a closing and the callback that tells us of it.
    closed = type(error) in (Exception, RuntimeError) or isinstance(error, exceptions.ChannelInvalidStateError)
    return BrokerAway("the connection or channel closed") if closed else error


def _connection_error(error: BaseException) -> BrokerError:
    if isinstance(error, asyncio.CancelledError):  # How aiormq ends a connection whose heartbeats have stopped.
        return BrokerAway("the connection closed or went silent")
    text = _text(error)
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        cause = how_to_mend(error.__cause__) or text
        return Misconfigured(f"the broker's certificate is not trusted (see BGPLAN_AMQP_CA_FILE): {cause}")
    if isinstance(error, exceptions.AuthenticationError | exceptions.ProbableAuthenticationError):
        return Misconfigured(f"the broker refused the user or password in BGPLAN_AMQP_URL: {text}")
    if isinstance(error, exceptions.InvalidFrameError):
        # Its text is the frame, which may hold a body.
        if "Connection.OpenOk" in text:
            return Misconfigured("the virtual host in BGPLAN_AMQP_URL is missing, down or closed to this user")
        if "Connection.Tune" in text:
            return Misconfigured("the broker refused the user or password in BGPLAN_AMQP_URL")
        return BrokerAway("the peer sent something other than the expected AMQP frame")
    return BrokerAway(text)


def _text(error: BaseException) -> str:
    return " ".join(part for part in error.args if isinstance(part, str)) or type(error).__name__
