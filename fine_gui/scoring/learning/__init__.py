"""Learning from the words of answers.

    terms         an answer's words and pairs of words, in any script
    term_rows     the terms of many answers as a sparse matrix; it imports numpy and scipy
    fitting       a logistic fit to such rows; it imports numpy and scipy
    word_weights  scores an answer with the weights of an earlier fit

Import the two that need scipy inside the function that uses them.
"""
