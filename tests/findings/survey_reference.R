# Print the values that test_against_r.py expects. It builds the same three tables.
# Run it with: Rscript tests/findings/survey_reference.R
suppressMessages(library(survey))
options(digits = 7)

i <- 0:179
wards <- data.frame(ward = i %% 3, weight = 1 + (i %% 4) / 2 + 3 * (i %% 5 == 0))
wards$y <- as.numeric((i * 7) %% 11 < 2 + 3 * (wards$ward == 0) + 4 * (i %% 5 == 0))
design <- svydesign(~1, weights = ~weight, data = wards)
for (name in 0:2) {
  share <- svyciprop(~y, subset(design, ward == name), method = "beta")
  test <- svyttest(y ~ inside, update(design, inside = as.numeric(ward == name)))
  cat("ward", name, share, confint(share), test$estimate / test$statistic, test$p.value, "\n")
}

person <- i %/% 3
months <- data.frame(person, month = person %% 4 + i %% 3, weight = 1 + (person %% 3) / 2)
months$y <- as.numeric((person * 5) %% 13 < 2 + months$month)
design <- svydesign(~person, weights = ~weight, data = months)
print(coef(summary(svyglm(y ~ I(month >= 3), design)))[2, ])
print(coef(summary(svyglm(y ~ month, design)))[2, ])

ratings <- data.frame(a = i %% 4 == 0, b = i %% 7 < 2, weight = 1 + (i %% 5) / 2)
ratings$score <- 5 - (i %% 11 == 0) - ratings$a * (i %% 3) - ratings$b * 2 * (i %% 13 < 3)
fit <- svyglm(score ~ a + b, svydesign(~1, weights = ~weight, data = ratings))
print(cbind(coef(summary(fit)), confint(fit))[-1, ])
