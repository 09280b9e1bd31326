"""The seal on agent records: the instructions, skills and definitions that decide how an agent behaves."""
