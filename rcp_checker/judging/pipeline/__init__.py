"""The steps of MLCommons' package checker and summarizer, other than the rule files and the RCP test."""
