"""The works that a methods paragraph may cite, by the form in which it cites them."""

REFERENCES = {
    "Abegaz & Wit, 2013": "Abegaz, F., & Wit, E. (2013). Sparse time series chain graphical models for reconstructing "
    "genetic networks. Biostatistics, 14(3), 586-599.",
    "Barfuss et al., 2016": "Barfuss, W., Massara, G. P., Di Matteo, T., & Aste, T. (2016). Parsimonious modeling with "
    "information filtering networks. Physical Review E, 94(6), 062306.",
    "Chen & Chen, 2008": "Chen, J., & Chen, Z. (2008). Extended Bayesian information criteria for model selection with "
    "large model spaces. Biometrika, 95(3), 759-771.",
    "Epskamp et al., 2018": "Epskamp, S., Borsboom, D., & Fried, E. I. (2018). Estimating psychological networks and "
    "their accuracy: A tutorial paper. Behavior Research Methods, 50(1), 195-212.",
    "Foygel & Drton, 2010": "Foygel, R., & Drton, M. (2010). Extended Bayesian information criteria for Gaussian "
    "graphical models. Advances in Neural Information Processing Systems, 23.",
    "Friedman et al., 2008": "Friedman, J., Hastie, T., & Tibshirani, R. (2008). Sparse inverse covariance estimation "
    "with the graphical lasso. Biostatistics, 9(3), 432-441.",
    "Grömping, 2006": "Grömping, U. (2006). Relative importance for linear regression in R: The package relaimpo. "
    "Journal of Statistical Software, 17(1), 1-27.",
    "Haslbeck & Waldorp, 2020": "Haslbeck, J. M. B., & Waldorp, L. J. (2020). mgm: Estimating time-varying mixed "
    "graphical models in high-dimensional data. Journal of Statistical Software, 93(8), 1-46.",
    "Krämer et al., 2009": "Krämer, N., Schäfer, J., & Boulesteix, A.-L. (2009). Regularized estimation of large-scale "
    "gene association networks using graphical Gaussian models. BMC Bioinformatics, 10, 384.",
    "Massara et al., 2016": "Massara, G. P., Di Matteo, T., & Aste, T. (2016). Network filtering for big data: "
    "Triangulated maximally filtered graph. Journal of Complex Networks, 5, 161-178.",
    "Nehler & Schultze, 2025": "Nehler, K. J., & Schultze, M. (2025). Missing data handling via EM and multiple "
    "imputation in network analysis using glasso and atan regularization. Multivariate Behavioral Research, 60(5), "
    "990-1012.",
    "Nehler & Schultze, 2026": "Nehler, K. J., & Schultze, M. (2026). Handling missing values when using neighborhood "
    "selection for network analysis. Psychological Methods. doi:10.1037/met0000828",
    "Opsahl et al., 2010": "Opsahl, T., Agneessens, F., & Skvoretz, J. (2010). Node centrality in weighted networks: "
    "Generalizing degree and shortest paths. Social Networks, 32, 245-251.",
    "Robinaugh et al., 2016": "Robinaugh, D. J., Millner, A. J., & McNally, R. J. (2016). Identifying highly "
    "influential nodes in the complicated grief network. Journal of Abnormal Psychology, 125, 747.",
    "van Borkulo et al., 2014": "van Borkulo, C. D., Borsboom, D., Epskamp, S., Blanken, T. F., Boschloo, L., "
    "Schoevers, R. A., & Waldorp, L. J. (2014). A new method for constructing networks from binary data. Scientific "
    "Reports, 4, 5918.",
    "Wild et al., 2010": "Wild, B., Eichler, M., Friederich, H.-C., Hartmann, M., Zipfel, S., & Herzog, W. (2010). A "
    "graphical vector autoregressive modelling approach to the analysis of electronic diary data. BMC Medical Research "
    "Methodology, 10(1), 28.",
    "Zhao et al., 2015": "Zhao, T., Li, X., Liu, H., Roeder, K., Lafferty, J., & Wasserman, L. (2015). huge: "
    "High-dimensional undirected graph estimation. R package.",
}


def cited_in(text: str) -> list[str]:
    """The references of a text, in alphabetical order."""
    return [reference for citation, reference in REFERENCES.items() if citation in text]
