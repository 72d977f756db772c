"""Learning from the words of answers.

These are quick to import:

    terms            an answer's words and pairs of words, in any script
    word_weights     scores an answer with the weights of an earlier fit
    doubts           the reasons to look at a verdict that need no learning

These load numpy and scipy, so import them inside the function that uses them:

    term_rows        the terms of many answers as a sparse matrix
    fitting          a logistic fit to such rows
    judge_scores     reads a judge's scores by their order alone
    mistake_model    predicts the label that a person would give each answer
    mistake_reasons  says what weighed most against a verdict
"""
