"""What MLCommons' verify script will say: its package checker, its summarizer and its repo checker."""
