"""Verified streaming: the graph runs on each opening of the draft, and shares its branches.

The run on the whole draft is an ordinary one, which finds most of its branches done.
"""
