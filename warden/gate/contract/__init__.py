"""The deliverable contract: an agent cannot silently swap what the user named."""

NAME = "contract"
