"""The errors that reach a user as a message, without a traceback."""


class RubricsError(Exception):
    """A failure whose message names the file, the place and the cause."""


class InputError(RubricsError):
    """A file or an argument cannot be used as it is."""


class CallError(RubricsError):
    """One model call gave no usable answer. Other calls may still succeed."""


class RepliesPendingError(RubricsError):
    """A request is out, in a batch or an exchange folder. Other requests should go out too."""


class StopRunError(RubricsError):
    """No further call can succeed (bad key, quota, budget), so the whole run stops."""
