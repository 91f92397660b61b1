function [average, variance] = window_local(signal) %#codegen
% WINDOW_LOCAL  Mean and variance of each 256 consecutive samples.
%   Written with whole arrays, so each window needs two temporary ones.

width = 256;
count = numel(signal) - width + 1;
average = zeros(count, 1);
variance = zeros(count, 1);
for first = 1:count
    window = signal(first:first + width - 1);
    average(first) = sum(window) / width;
    deviation = window - average(first);
    variance(first) = sum(deviation .^ 2) / (width - 1);
end
end
