"""The methods of the two papers, and those they compare with. See docs/papers.md.

Sanyal, Desarkar, Das and Chaudhuri, "Feature Engineering Techniques to Improve Identification Accuracy
for Offline Signature Case-Bases", 2021: who signed this?

Saikia, Verma, Saha and Sarma, "A Performance Analysis of Different Classification Techniques in Offline
Handwritten Signature Verification": did this person sign it?

In every mask here, ink is True and rows count down from the top.
"""
