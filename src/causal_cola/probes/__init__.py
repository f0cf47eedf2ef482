"""Questions put to an answer: would it hold if asked otherwise, and what if an event had gone another way?"""
