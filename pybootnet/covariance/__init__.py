"""The scikit-learn style estimators, stability selection and glasso_problem."""
