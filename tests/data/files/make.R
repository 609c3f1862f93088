# Writes the R files that tests/test_files.py reads. The values are made up. Run it in this folder; it needs haven.
answers <- data.frame(
  sad = c(1L, 2L, NA, 4L), sleep = c(7.5, NA, 6.25, 8), smokes = c(TRUE, FALSE, NA, TRUE),
  often = factor(c("never", "daily", NA, "weekly"), c("never", "weekly", "daily"), ordered = TRUE),
  town = c("K\u00f6ln", "Gent", NA, "Gent"), day = as.Date("2020-01-01") + 0:3, row.names = letters[1:4]
)
answers$z <- scale(c(1, 2, 3, 2), scale = FALSE)
saveRDS(answers, "answers.rds")

scores <- matrix(c(1:5, NA), 3, dimnames = list(NULL, c("a", "b")))
helper <- compiler::cmpfun(function(x) x + 1)
bytes <- as.raw(1:3)
save(answers, scores, helper, bytes, file = "workspace.RData", compress = "xz")

labelled <- tibble::tibble(
  sad = haven::labelled_spss(c(1, 5, 99, -7), c(never = 1, refused = 99), na_values = 99, na_range = c(-9, -1)),
  worry = haven::labelled(c(5, 1, 2, NA), c(never = 1, always = 5))
)
saveRDS(labelled, "labelled.rds", compress = "bzip2")

# R stores this sequence in three numbers. Written out, it takes 8 GB.
saveRDS(1:2e9, "sequence.rds")
