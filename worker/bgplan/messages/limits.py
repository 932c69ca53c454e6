"""The stated limits. An episode beyond one of the first group is refused as too_large."""

MAX_EPISODE_BYTES = 8 * 1024 * 1024
MAX_SHOTS = 5_000
MAX_LOCATIONS = 1_000
MAX_SCENES = 10_000
MAX_PROPER_NOUNS = 10_000
MAX_PINNED_IDS = 20_000  # a reference pin counts as two
MAX_DEPTH = 64  # nested objects and arrays, the message itself included
MAX_CONTAINERS = 500_000  # objects and arrays in all: "{}," is 3 bytes as sent, and some 350 by the time it is planned
MAX_SETS = 10_000  # in one series

MAX_CORRECTIONS_BYTES = 1024 * 1024
MAX_CORRECTIONS = 1_000  # in one message, and made on one episode
MAX_CORRECTION_TEXT = 2_000

MAX_MESSAGE_BYTES = 16 * 1024 * 1024  # RabbitMQ's default max_message_size

MAX_ID_LENGTH = 200
MAX_INDEX = 2**53 - 1  # the largest integer that every JSON reader holds exactly
MAX_PROBLEMS = 50  # listed for one document
