"""Holds the full citations of the works that several built-in methods cite."""

BATISTA = (
    "Batista, G. E. A. P. A., Prati, R. C., & Monard, M. C. (2004). A study of the behavior of several "
    "methods for balancing machine learning training data. ACM SIGKDD Explorations Newsletter, 6(1), 20–29."
)
DOUGHERTY = (
    "Dougherty, J., Kohavi, R., & Sahami, M. (1995). Supervised and unsupervised discretization of "
    "continuous features. International Conference on Machine Learning, 194–202."
)
HAN_AND_KAMBER = (
    "Han, J., & Kamber, M. (2006). Data mining: Concepts and techniques (2nd ed.). Morgan Kaufmann."
)
KAUFMAN = (
    "Kaufman, S., Rosset, S., Perlich, C., & Stitelman, O. (2012). Leakage in data mining: Formulation, "
    "detection, and avoidance. ACM Transactions on Knowledge Discovery from Data, 6(4), Article 15."
)
ML_NET = (
    "Ahmed, Z., et al. (2019). Machine learning at Microsoft with ML.NET. ACM SIGKDD International "
    "Conference on Knowledge Discovery and Data Mining, 2448–2458."
)
OPEN_FORMULA = (
    "OASIS (2021). Open Document Format for Office Applications, version 1.3. Part 4: Recalculated formula "
    "(OpenFormula) format."
)
PANDAS = (
    "McKinney, W. (2010). Data structures for statistical computing in Python. Python in Science Conference, "
    "56–61."
)
ROSE = (
    "Menardi, G., & Torelli, N. (2014). Training and assessing classification rules with imbalanced data. "
    "Data Mining and Knowledge Discovery, 28(1), 92–122."
)
SCIKIT_LEARN = (
    "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. Journal of Machine Learning "
    "Research, 12, 2825–2830."
)
TUKEY = "Tukey, J. W. (1977). Exploratory data analysis. Addison-Wesley."
